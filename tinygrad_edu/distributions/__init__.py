"""Probability distributions: draw samples, and differentiate their log-probabilities."""

import sys

from tinygrad_edu.core.messages.missing import explain_missing_names
from tinygrad_edu.distributions.bernoulli import Bernoulli
from tinygrad_edu.distributions.categorical import Categorical
from tinygrad_edu.distributions.continuous_bernoulli import ContinuousBernoulli
from tinygrad_edu.distributions.counts import Binomial, Poisson
from tinygrad_edu.distributions.distribution import Distribution
from tinygrad_edu.distributions.gamma import Beta, Dirichlet, Exponential, Gamma
from tinygrad_edu.distributions.heavy_tails import Gumbel, Laplace, LogNormal
from tinygrad_edu.distributions.independent import Independent
from tinygrad_edu.distributions.kl import kl_divergence, register_kl
from tinygrad_edu.distributions.mixture import MixtureSameFamily
from tinygrad_edu.distributions.multinomial import Multinomial, OneHotCategorical
from tinygrad_edu.distributions.multivariate_normal import MultivariateNormal
from tinygrad_edu.distributions.normal import Normal
from tinygrad_edu.distributions.uniform import Uniform

__all__ = [
    "Bernoulli", "Beta", "Binomial", "Categorical", "ContinuousBernoulli", "Dirichlet",
    "Distribution", "Exponential", "Gamma", "Gumbel", "Independent", "Laplace", "LogNormal",
    "MixtureSameFamily", "Multinomial", "MultivariateNormal", "Normal", "OneHotCategorical",
    "Poisson", "Uniform", "kl_divergence", "register_kl",
]  # fmt: skip

# PyTorch has a file for each class, which scripts name, as in `distributions.gumbel.Gumbel`.
_FILES = """beta binomial dirichlet exponential gumbel laplace log_normal mixture_same_family
    one_hot_categorical poisson"""
for _file in _FILES.split():
    sys.modules[f"{__name__}.{_file}"] = globals()[_file] = sys.modules[__name__]

explain_missing_names(__name__)
