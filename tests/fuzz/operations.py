"""The operations that random programs are made of, one template a line.

`{a}` is the main operand. The other blanks are filled to suit it, by `programs.Blanks`. A line
with names before a `:` stands for one template each. A method that has an in-place form is also
tried in that form.
"""


def _templates(text):
    found = []
    for line in text.replace("\\\n", " ").strip().splitlines():
        names, is_family, template = line.strip().partition(" : ")
        found += [template.replace("?", name) for name in names.split()] if is_family else [names]
    return found


ELEMENTWISE = _templates(r"""
    abs acos acosh asin asinh atan atanh ceil cos cosh deg2rad digamma erf erfc erfinv exp exp2 \
    expm1 floor frac lgamma log log10 log1p log2 logit nan_to_num neg rad2deg reciprocal relu \
    round rsqrt sigmoid sign sin sinc sinh sqrt square tan tanh trunc : {a}.?()
    isfinite isinf isnan isneginf isposinf logical_not bitwise_not signbit : {a}.?()
    float double long int bool byte : {a}.?()
    {a}.type_as({b})
    {a}.logit(0.125)
    {a}.round(decimals=1)
    {a}.nan_to_num(1.0, 2.0, -3.0)
""")

ARITHMETIC = _templates(r"""
    + - * / + - * ** : {a} ? {b}
    + - * / ** // % < == : {a} ? {number}
    + - * / ** : {number} ? {a}
    add sub mul div : {a}.?({b})
    add sub mul div : {a}.?({number})
    -{a}
""")

PAIRS = _templates(r"""
    pow remainder fmod floor_divide float_power maximum minimum fmax fmin atan2 hypot copysign \
    logaddexp xlogy eq ne lt le gt ge logical_and logical_or logical_xor bitwise_and bitwise_or \
    bitwise_xor clamp_min clamp_max dist : {a}.?({b})
    pow fmod remainder copysign xlogy ge ne clamp_min clamp_max : {a}.?({number})
    bitwise_left_shift bitwise_right_shift : {a}.?({count})
    heaviside isclose : {a}.?({twin})
    add sub : {a}.?({b}, alpha={number})
    floor trunc : {a}.div({b}, rounding_mode="?")
    addcmul addcdiv : {a}.?({b}, {c}, value={number})
    {a}.lerp({twin}, {number})
    {a}.lerp({twin}, {a})
    {a}.clamp({number}, {other_number})
    {a}.clamp({b}, {c})
    {a}.masked_fill({mask}, {number})
    {a}.masked_fill({mask}, {scalar})
    {a}.where({mask}, {b})
    torch.where({mask}, {number}, {a})
    torch.isin({a}, {b})
""")

REDUCTIONS = _templates(r"""
    sum mean max min prod var std norm median nanmedian nansum nanmean argmax argmin any all \
    count_nonzero : {a}.?()
    sum mean amax amin var std logsumexp nansum nanmean any all : {a}.?({dims}, keepdim={flag})
    prod argmax argmin : {a}.?({dim}, keepdim={flag})
    max min median nanmedian mode : {a}.?({dim}, keepdim={flag})[{pick}]
    softmax log_softmax cumsum cumprod logcumsumexp : {a}.?({dim})
    cummax cummin : {a}.?({dim})[{pick}]
    var_mean std_mean : torch.?({a}, {dims}, correction=0)[{pick}]
    quantile nanquantile : {a}.?({share}, {dim}, keepdim={flag})
    {a}.aminmax(dim={dim})[{pick}]
    {a}.norm({order}, {dims}, {flag})
    {a}.sum({dim}, dtype=torch.float64)
    {a}.sort(dim={dim}, descending={flag}, stable=True)[{pick}]
    {a}.argsort(dim={dim}, descending={flag}, stable=True)
    {a}.diff(dim={dim})
    torch.trapezoid({a}, dim={dim})
""")

VIEWS = _templates(r"""
    {a}[{slices}]
    {a}[{slices}]
    {a}[{slices}]
    view reshape : {a}.?({new_shape})
    flatten ravel squeeze t contiguous clone detach detach : {a}.?()
    squeeze unsqueeze flatten : {a}.?({dim})
    transpose movedim : {a}.?({dim}, {other_dim})
    split chunk tensor_split : {a}.?({count}, {dim})[-{pick}]
    view_as reshape_as expand_as : {a}.?({twin})
    {a}.unbind({dim})[-{pick}]
    {a}.permute({permutation})
    {a}.expand({wider})
    {a}.unflatten({dim}, (1, -1))
    {a}.narrow({dim}, {pick}, {count})
    {a}.select({dim}, -{pick})
    {a}.diagonal({offset}, {dim}, {other_dim})
    {a}.unfold({dim}, {count}, 2)
    torch.broadcast_tensors({a}, {b})[{pick}]
    atleast_1d atleast_2d atleast_3d : torch.?({a})
""")

MOVES = _templates(r"""
    {a}[{subscript}]
    {a}[{subscript}]
    {a}[{mask}]
    cat stack : torch.?([{a}, {peer}, {a}], {dim})
    hstack vstack dstack column_stack : torch.?([{a}, {peer}])
    {a}.gather({dim}, {places})
    {a}.scatter_add({dim}, {places}, {twin})
    sum mean : {a}.scatter_reduce({dim}, {places}, {twin}, "?", include_self={flag})
    amax amin : {a}.scatter_reduce({dim}, {places}, {twin}, "?")
    tril triu diag diag_embed diagflat : {a}.?({offset})
    fliplr flipud rot90 nonzero argwhere : {a}.?()
    {a}.flip({dims})
    {a}.roll({offset}, {dim})
    {a}.repeat({counts})
    {a}.tile(({count},))
    {a}.repeat_interleave({count}, {dim})
    {a}.take_along_dim({places}, {dim})
    {a}.take({positions})
    {a}.index_select({dim}, {positions})
    {a}.index_fill({dim}, {positions}, {number})
    index_add index_copy : {a}.?({dim}, {shuffle}, {twin})
    {a}.index_put(({mask},), {scalar}, accumulate={flag})
    {a}.scatter({dim}, {places}, {number})
    {a}.scatter({dim}, {distinct_places}, {twin})
    {a}.masked_select({mask})
    {a}.masked_scatter({mask}, {twin})
    zeros_like ones_like : torch.?({a})
""")

PRODUCTS = _templates(r"""
    {a} @ {factor}
    {a}.matmul({factor})
    {a}.inner({twin})
    {a}.kron({b})
    torch.tensordot({a}, {twin}, {a}.ndim)
    torch.einsum("...i,...i->...", {a}, {twin})
    F.linear({a}, {weight}, {bias})
""")

OF_VECTORS = _templates(r"""
    dot outer : {a}.?({twin})
    {weight}.mv({a})
    {bias}.addmv({weight}, {a}, beta={number}, alpha={other_number})
    {scalar}.addr({a}, {twin})
    torch.cartesian_prod({a}, {twin})
    torch.meshgrid({a}, {twin}, indexing="xy")[{pick}]
""")

OF_MATRICES = _templates(r"""
    T mT : {a}.?
    trace cov : {a}.?()
    {a}.mm({twin}.T)
    {a}[None].bmm({twin}.T[None])
    {bias}.addmm({a}, {weight}.T, beta={number}, alpha={other_number})
    {bias}.baddbmm({a}[None], {weight}.T[None], alpha={number})
    {a}.renorm(2, {dim}, 1.25)
    {a}.fill_diagonal_({number})
    torch.block_diag({a}, {twin})
    torch.cdist({a}, {weight})
    torch.einsum("ij,kj->ki", {a}, {weight})
""")

OF_BATCHES = _templates(r"""
    cross_entropy nll_loss : F.?({a}, {labels}, reduction={reduction})
    F.cross_entropy({a}, {labels}, ignore_index=0, label_smoothing=0.25)
    F.cross_entropy({a}, {twin}.softmax(1), reduction={reduction})
    F.embedding({positions}, {a})
""")

LAYERS = _templates(r"""
    relu leaky_relu elu selu celu silu mish hardtanh relu6 hardswish hardsigmoid \
    : F.?({a}, inplace={seldom})
    gelu softplus logsigmoid softsign tanhshrink hardshrink softshrink : F.?({a})
    mse_loss l1_loss smooth_l1_loss huber_loss binary_cross_entropy_with_logits \
    : F.?({a}, {twin}, reduction={reduction})
    F.binary_cross_entropy({a}.sigmoid(), {twin}.sigmoid(), reduction={reduction})
    F.normalize({a}, dim={dim})
    F.pad({a}, ({pick}, {count}))
""")

WRITES = _templates(r"""
    += -= *= /= += *= : {a} ? {narrower}
    += *= **= : {a} ? {number}
    {a}[{slices}] = {number}
    {a}[{slices}] = {scalar}
    {a}[{slices}] = {twin}[{slices}]
    {a}[{slices}] += {twin}[{slices}]
    {a}[{mask}] = {number}
    {a}[{mask}] = {twin}[{mask}]
    {a}[{subscript}] = {scalar}
    {a}[{subscript}] *= {number}
    {a}.copy_({narrower})
    {a}.fill_({scalar})
    {a}.fill_({number})
    {a}.zero_()
    {a}.requires_grad_()
""")

# Which of two equal elements these pick is not stated, so their operand has no ties.
WITHOUT_TIES = _templates(r"""
    {a}.topk({count}, {dim}, {flag})[{pick}]
    {a}.kthvalue({count}, {dim})[{pick}]
""")

# Near a singular matrix these only measure rounding, so their operand is far from one.
WELL_CONDITIONED = _templates(r"""
    det inverse logdet pinverse : {a}.?()
    {a}.slogdet()[1]
    {a}.matrix_power({offset})
    torch.linalg.solve({a}, {factor})
    torch.linalg.svdvals({a})
    torch.linalg.cholesky({a} @ {a}.mT)
    torch.linalg.eigvalsh({a} @ {a}.mT)
""")

GRADIENTS = [
    "torch.autograd.grad({tracked}, {ancestor}, {upstream}, create_graph=True)[0] + {zero}"
]

# (how often, the kind of operand that it needs, the templates)
FAMILIES = [
    (5, "any", ELEMENTWISE),
    (5, "any", ARITHMETIC),
    (4, "any", PAIRS),
    (5, "any", REDUCTIONS),
    (6, "any", VIEWS),
    (4, "any", MOVES),
    (1.5, "any", PRODUCTS),
    (0.5, "vector", OF_VECTORS),
    (1, "matrix", OF_MATRICES),
    (2, "floats", LAYERS),
    (0.7, "batch", OF_BATCHES),
    (4, "any", WRITES),
    (0.3, "untied", WITHOUT_TIES),
    (0.5, "invertible", WELL_CONDITIONED),
    (3, "any", GRADIENTS),
]
