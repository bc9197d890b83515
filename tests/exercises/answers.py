"""Wrong answers as students write them: a solution's source with one thing changed."""

from pathlib import Path

SOLUTIONS = Path(__file__).parents[2] / "examples" / "solutions"
CALLED = {"sgd": "SGD", "adam": "Adam", "training_loop": "train"}
CALLED |= dict.fromkeys(["scalar", "chain_rule", "shared_values", "broadcasting"], "Value")


def solution(name, old="", new=""):
    called = CALLED.get(name, name)
    sources = [path.read_text(encoding="utf-8") for path in SOLUTIONS.glob("*.py")]
    (source,) = [each for each in sources if f"def {called}(" in each or f"class {called}" in each]
    assert old in source
    exec(source.replace(old, new), variables := {})
    return variables[called]


ADD = "parent.grad = parent.grad + unbroadcast(contribution, parent.data.shape)"
SOFTMAX_RULE = "p * (grad - (grad * p).sum(1, keepdims=True))"
BATCH_NORM_RULE = "(grad - grad.mean(0) - out * (grad * out).mean(0))"

# For each exercise: the right code, what a student writes in its place, and words of the message.
WRONG = {
    "scalar": [
        ("grad * b, grad * a", "grad * a, grad * b", "swapped"),
        ("grad * b, grad * a", "grad * b, grad * b", "b.grad is wrong"),
    ],
    "topological_order": [
        ("return order", "return order[::-1]", "reversed"),
        ("visited.add(value)", "pass", "once for each use"),
        ("return order", "return order[:-1]", "yours: 'a'"),
        ("    return order", "", "returned None"),
    ],
    "chain_rule": [
        ("reversed(topological_order(result))", "topological_order(result)", "no gradient arrived"),
        ("result.grad = np.ones_like(result.data)", "pass", "no gradient arrived"),
        ("grad * b, grad * a", "b, a", "local derivative alone"),
        ("if value.parents:", "if True:", "'NoneType' object is not callable"),
    ],
    "shared_values": [
        (ADD, "parent.grad = contribution", "`=` in place of `+=`"),
        ("visited.add(value)", "pass", "back twice"),
    ],
    "unbroadcast": [
        ("grad = grad.sum(tuple", "return grad\n    grad.sum(tuple", "gets the sum"),
        ("grad = grad.sum(tuple", "grad = grad.mean(tuple", "a mean in place of a sum"),
        ("== 1), keepdims=True)", "== 1))", "keepdims"),
    ],
    "broadcasting": [
        (ADD, "parent.grad = parent.grad + contribution", "sum its gradient over the rows"),
        (ADD, "parent.grad += contribution", "sum its gradient over the rows"),
        (
            ADD,
            "if parent.grad.any(): parent.grad += contribution\n"
            "                else: parent.grad = contribution",
            "share one gradient array",
        ),
    ],
    "matmul_backward": [
        ("grad @ b.T", "grad @ b", "transpose is missing"),
        ("a.T @ grad", "grad @ a.T", "wrong order"),
        ("grad @ b.T", "grad * b", "element by element"),
        ("grad @ b.T, a.T @ grad", "a.T @ grad, grad @ b.T", "made from b"),
        ("a.T @ grad", "grad.T @ a", "is transposed"),
    ],
    "relu_backward": [
        ("grad * (x > 0)", "x > 0", "local derivative alone"),
        ("grad * (x > 0)", "grad * (grad > 0)", "not the sign of grad"),
        ("return grad * (x > 0)", "grad[x < 0] = 0; return grad", "changed grad"),
    ],
    "cross_entropy": [
        ("labels].mean()", "labels].sum()", "in place of the mean"),
        ("return -log_softmax", "return log_softmax", "wrong sign"),
        ("scores - scores.max(1, keepdims=True)", "scores", "nan or inf"),
    ],
    "cross_entropy_backward": [
        ("return grad * (np.exp", "return (np.exp", "local derivative alone"),
        ("one_hot) / len(labels)", "one_hot)", "divide by the number of rows"),
    ],
    "sgd": [
        ("data -= self.rate * parameter.grad", "data += self.rate * parameter.grad", "uphill"),
        ("parameter.data -= self.rate * parameter.grad", "parameter.data - 1", "never changed"),
    ],
    "adam": [
        ("self.t += 1", "self.t = np.inf", "not corrected"),
        ("self.t += 1", "self.t = 1", "t stays at 1"),
        ("np.sqrt(v)", "v", "w is wrong"),
        ("parameter.data -= self.rate * m", "data = parameter.data - m", "never changed"),
    ],
    "conv2d_backward": [
        ("grad_images[patch] +=", "grad_images[patch] =", "`=` in place of `+=`"),
        ("grad_kernels +=", "grad_kernels =", "`=` in place of `+=`"),
        ("j], kernels)", "j], kernels[:, :, ::-1, ::-1])", "flipped"),
    ],
    "training_loop": [
        ("        optimizer.zero_grad()\n", "", "zero_grad is missing"),
        ("optimizer.step()", "optimizer.zero_grad(); optimizer.step()", "never changed"),
    ],
    "mse_gradient": [
        ("return 2 * X.T", "return X.T", "factor 2"),
        (" / len(y)", "", "divide by the rows"),
        ("X @ w - y", "y - X @ w", "wrong sign"),
    ],
    "huber_loss": [
        ("size**2 / 2", "size**2", "not halved"),
        ("np.abs(predictions - y)", "predictions - y", "loss is wrong"),
    ],
    "softmax": [
        ("exponentials.sum(1,", "exponentials.sum(0,", "not each column"),
        ("exponentials.sum(1, keepdims=True)", "exponentials.sum(1)", "ValueError"),
        ("scores - scores.max(1, keepdims=True)", "scores", "nan or inf"),
        ("scores.max(1, keepdims=True)", "scores.max()", "nan or inf"),
        (
            "exponentials / exponentials.sum(1, keepdims=True)",
            "np.exp(scores) / np.exp(scores).sum()",
            "a sum of its own",
        ),
    ],
    "linear_backward": [
        ("grad.sum(0)", "grad", "sum its gradient over the rows"),
        ("grad.sum(0)", "grad.mean(0)", "a mean over the batch"),
        ("grad.sum(0)", "grad.sum(0, keepdims=True)", "shape should be (1,)"),
        (", grad.sum(0)", "", "should return 3 results"),
    ],
    "softmax_backward": [
        (SOFTMAX_RULE, "grad * p * (1 - p)", "diagonal"),
        ("(grad * p).sum(1, keepdims=True)", "(grad * p).sum()", "grad_x is wrong"),
        ("def softmax_backward(grad, x)", "def softmax_backward(x, grad)", "order: grad, x"),
    ],
    "rmsprop": [
        ("0.99 * v + 0.01", "0.01 * v + 0.99", "share of the old v"),
        ("0.99 * v + ", "", "w is wrong"),
        ("w = w - ", "w -= ", "changed w"),
    ],
    "sample_variance": [
        ("(len(x) - 1)", "len(x)", "biased"),
        ("x.mean(0)", "x.mean()", "variances is wrong"),
    ],
    "dropout_backward": [
        ("keep / (1 - p)", "keep", "scale the gradient"),
        ("grad * keep", "grad", "dropped unit"),
        ("(1 - p)", "p", "grad_x is wrong"),
    ],
    "balanced_accuracy": [
        ("predictions[y == label] == label", "predictions == y", "plain accuracy"),
        ("np.unique(y)", "(0, 1)", "score is wrong"),
    ],
    "rows_needed": [("np.ceil", "np.floor", "round up"), ("np.log(", "np.log2(", "rows is wrong")],
    "graph_penalty_backward": [
        ("grad * 2 *", "2 *", "local derivative alone"),
        ("grad * 2 *", "grad *", "grad_f is wrong"),
    ],
    "discounted_returns": [
        ("gamma * later", "later", "not discounted"),
        ("returns[::-1]", "returns", "returns is wrong"),
    ],
    "max_pool_backward": [
        ("return grad_image", "return grad.repeat(2, 0).repeat(2, 1)", "only the largest"),
        ("= grad[i, j]", "= 1", "grad_image is wrong"),
        (".argmax()", ".__abs__().argmax()", "grad_image is wrong"),
    ],
    "batch_norm_backward": [
        (BATCH_NORM_RULE, "grad", "taken as constants"),
        (BATCH_NORM_RULE, "(grad - grad.mean(0))", "grad_x is wrong"),
        ("x.var(0)", "x.var(0, ddof=1)", "grad_x is wrong"),
    ],
    "rnn_backward": [
        ("grad = weight.T @ grad", "break", "last step alone"),
        ("weight.T @ grad", "weight @ grad", "grad_weight is wrong"),
        ("states[t - 1])", "states[t])", "grad_weight is wrong"),
    ],
    "causal_attention": [
        ("np.tri(len(q))", "True", "no mask"),
        (" / np.sqrt(q.shape[1])", "", "sqrt(d)"),
        ("-np.inf", "0", "out is wrong"),
        ("np.tri(len(q))", "np.tri(len(q)).T", "out is wrong"),
    ],
}
