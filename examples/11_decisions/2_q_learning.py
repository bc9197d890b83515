# %% [markdown]
# # Can an agent find the best route from rewards alone?
#
# The agent starts at S in a maze that it cannot see. The goal G pays 1, a pit X pays −1, and both
# end the episode. Q[square, move] estimates the discounted reward of making that move and playing
# well afterwards.

# %%
import matplotlib.pyplot as plt
import numpy as np

import tinygrad_edu as tg
from tinygrad_edu import optim

SEED = 0
GAMMA, EXPLORE = 0.9, 0.1
MAZE = ["..#..", ".....", ".#X#.", "S.X#G"]
MOVES = {"↑": (-1, 0), "↓": (1, 0), "←": (0, -1), "→": (0, 1)}
START = (3, 0)
rng = np.random.default_rng(SEED)


def play(square, move):
    """The next square, and the reward. A move into a wall goes nowhere."""
    row, column = np.clip(np.add(square, list(MOVES.values())[move]), 0, [3, 4]).tolist()
    cell = MAZE[row][column]
    return square if cell == "#" else (row, column), {"G": 1, "X": -1}.get(cell, 0)


# %% [markdown]
# *Q-learning* is temporal-difference learning with the *best* next move in its target. The agent
# mostly takes the move that it rates highest, and now and then a random one. Q starts high, so that
# every untried move looks worth a try.

# %%
Q = tg.ones(4, 5, 4, requires_grad=True)
sgd = optim.SGD([Q], lr=0.4)
episodes = []
for _ in range(100):
    square, reward, moves = START, 0, 0
    while reward == 0:
        move = rng.integers(4) if rng.random() < EXPLORE else Q[square].argmax().item()
        after, reward = play(square, move)
        target = reward if reward else GAMMA * Q[after].max().item()
        sgd.zero_grad()
        ((Q[square][move] - target) ** 2).backward()
        sgd.step()
        square, moves = after, moves + 1
    episodes.append((moves, reward))

route, reward = [START], 0
while reward == 0 and len(route) < 20:  # with no more exploring
    square, reward = play(route[-1], Q[route[-1]].argmax())
    route.append(square)
values, best_moves = Q.detach().max(2)
print(f"the learned route takes {len(route) - 1} moves and pays {reward}")
print(f"the start is worth {values[START]:.3f}, and γ⁷ is {GAMMA**7:.3f}")

# %%
cells = np.array([list(row) for row in MAZE])

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.imshow((cells == "#") + 0.3 * (cells == "X"), cmap="Greys")
left.plot(*np.array(route).T[::-1], color="#56b4e9", linewidth=22, alpha=0.4)
for square, cell in np.ndenumerate(cells):
    arrow = list(MOVES)[best_moves[square]]
    text = {"G": "goal", "X": "pit", "S": f"{arrow}\nstart", ".": arrow, "#": ""}[cell]
    left.text(*square[::-1], text, ha="center", va="center", fontsize=14)
left.set(xlabel="column", ylabel="row", yticks=range(4), title="The move that Q rates highest")
lengths, endings = np.array(episodes).T
for ending, marker, colour, label in [(1, "o", "#0072b2", "goal"), (-1, "x", "#d55e00", "pit")]:
    (which,) = np.nonzero(endings == ending)
    right.plot(which, lengths[which], marker, color=colour, markersize=4, label=label)
right.set(xlabel="episode", ylabel="moves", title="Wandering gives way to the shortest route")
right.legend(title="ended in the")
plt.show()

# %% [markdown]
# Yes. It finds the shortest route, of eight moves, and values the start at γ⁷. While it explores it
# still falls into a pit now and then, but Q describes the best play, not the exploring.
# Off the route, where it seldom goes, its ratings can still be wrong.
