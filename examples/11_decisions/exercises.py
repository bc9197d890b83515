# %% [markdown]
# # Exercises on decisions
#
# Replace each `raise NotImplementedError` with your own code, and run the cell. It raises an error
# until your answer is right. The solutions are in solutions/11_decisions.py.

# %%
import numpy as np

from tinygrad_edu.exercises import check

# %% [markdown]
# ## 1. Discounted returns
#
# The *return* at step t is rewardₜ + γ·rewardₜ₊₁ + γ²·rewardₜ₊₂ + … Compute it for every step of
# one episode. Hint: start at the last step.


# %%
def discounted_returns(rewards, gamma):
    raise NotImplementedError


check("discounted_returns", discounted_returns)

# %% [markdown]
# ## 2. Planning when the rules are known
#
# Move m from square s pays `rewards[s, m]` and leads to `leads_to[s, m]`. Return each square's new
# value: the best that any move offers, as reward + γ · the next square's value. Repeating this is
# *value iteration*.


# %%
def improve(values, rewards, leads_to, gamma):
    raise NotImplementedError


# A corridor of five squares, with the moves left and right. The last square ends the game.
leads_to = np.array([[0, 1], [0, 2], [1, 3], [2, 4], [4, 4]])
rewards = np.array([[0, 0], [0, 0], [0, 0], [0, 1], [0, 0]])
values = np.zeros(5)
for _ in range(10):
    values = improve(values, rewards, leads_to, 0.9)
np.testing.assert_allclose(values, [0.9**3, 0.9**2, 0.9, 1, 0])
print("the squares are worth", values)

# %% [markdown]
# ## 3. How often is each move taken?
#
# An agent takes the move with the highest `q`, but with the probability `explore` it picks among
# all the moves at random. Return the probability of each move.


# %%
def move_probabilities(q, explore):
    raise NotImplementedError


rng, q = np.random.default_rng(0), np.array([0.2, 0.9, -1.0, 0.5])
moves = np.where(rng.random(100_000) < 0.4, rng.integers(4, size=100_000), q.argmax())
np.testing.assert_allclose(move_probabilities(q, 0.4), np.bincount(moves) / 100_000, atol=0.01)
print("the moves have the probabilities", move_probabilities(q, 0.4))
