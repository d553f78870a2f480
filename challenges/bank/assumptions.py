"""May this theorem be used here? Each story breaks one of its assumptions, or none."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import grader.reference as ref
from grader import Choice, generator

from ._writing import Rng, between, num, one_of, pick


class Fault(NamedTuple):
    assumption: str
    told: Sequence[str]
    why: str


class Part(NamedTuple):
    """One sentence of the story: ways to tell it that are harmless, and faults that can take its place."""

    harmless: Sequence[str]
    faults: Sequence[Fault]


def _which_fails(rng: Rng, theorem: str, *parts: Part, needs: str) -> Choice:
    faults = [fault for part in parts for fault in part.faults]
    place = between(rng, 0, len(faults))
    broken = faults[place] if place < len(faults) else None
    story = (
        pick(rng, *(broken.told if broken and broken in part.faults else part.harmless)) for part in parts
    )
    return Choice(
        f"{theorem}\n\n{' '.join(story)}\n\nDoes the theorem justify this? If not, what is the reason?",
        *one_of([*(f"No: {fault.assumption}." for fault in faults), "Yes: it applies as it stands."], place),
        solution=f"{broken.why if broken else 'No objection fits this story.'} {needs}",
    )


@generator("pac", "When the bound for a finite class applies")
def finite_class_assumptions(rng: Rng) -> Choice:
    n, m = 100 * between(rng, 2, 90), 100 * between(rng, 5, 40)
    return _which_fails(
        rng,
        r"The learning bound for a finite class $H$ in the consistent case says that, with probability "
        r"$1 - \delta$, the learner's risk is at most $(\ln |H| + \ln(1/\delta))/m$. A team that classifies "
        f"stars uses it with $|H| = {n}$ and $m = {m}$.",
        Part(
            [
                f"It draws ${m}$ stars independently from one distribution.",
                f"It draws ${m}$ times from a catalogue, with replacement, and some stars come up twice.",
            ],
            [
                Fault(
                    "the examples must be independent",
                    [
                        f"It draws ${m // 10}$ stars independently and enters each of them ten times.",
                        f"It draws one star at random and adds the ${m - 1}$ stars nearest to it.",
                    ],
                    "The proof multiplies the chances that a bad hypothesis survives each example. That "
                    "takes independent examples, and these are determined by a few of them.",
                )
            ],
        ),
        Part(
            [
                f"It wrote down the ${n}$ rules of $H$ before it saw any star.",
                f"It chose the ${n}$ rules of $H$ by studying another, independent sample.",
            ],
            [
                Fault(
                    "the class must not depend on the sample",
                    [
                        f"Of many millions of rules, it takes as $H$ the ${n}$ that fit these stars best.",
                        f"It looks for the readings that best predict these stars' labels, and builds the "
                        f"${n}$ rules of $H$ from those.",
                    ],
                    "The union bound must cover every rule that could have been chosen. A class that was "
                    "picked on the same sample hides a much larger one.",
                )
            ],
        ),
        Part(
            [
                "The true concept is in $H$, and the learner returns a rule without a training error.",
                "The true concept is in $H$, and the learner picks any of the rules that fit every star.",
            ],
            [
                Fault(
                    "the returned rule must fit the sample",
                    [f"The learner returns the best rule, whose training error is ${between(rng, 1, 4)}$%."],
                    "The proof speaks only of rules without a training error. For the others, Hoeffding's "
                    r"inequality gives a bound that falls like $1/\sqrt{m}$.",
                )
            ],
        ),
        Part(
            ["It claims the bound for new stars from the same source."],
            [
                Fault(
                    "the risk must refer to the sample's distribution",
                    ["It claims the bound for the much fainter stars of a new telescope."],
                    "The bound holds for every distribution, but the sample and the risk must share it.",
                )
            ],
        ),
        needs=(
            "The theorem needs independent examples from the risk's distribution, a class that does not "
            "depend on them, and a rule that fits them."
        ),
    )


@generator("lower-bounds", "When Chernoff's bound applies")
def chernoff_assumptions(rng: Rng) -> Choice:
    m, mu = 100 * between(rng, 2, 30), between(rng, 2, 20) / 100

    def tail(*factors: float) -> list[str]:
        return [
            f"The risk is ${mu}$, and the team bounds the probability of a mean loss of ${num(mu * factor)}$ "
            "or more."
            for factor in factors
        ]

    return _which_fails(
        rng,
        r"For the mean $\bar{X}$ of $m$ independent variables in $[0, 1]$ with expectation $\mu$, and "
        r"$0 \le \gamma \le 1$, Chernoff's bound is $P(\bar{X} \ge (1 + \gamma)\mu) \le "
        r"e^{-m\mu\gamma^2/3}$. "
        f"A team applies it directly to the $m = {m}$ losses of a model.",
        Part(
            ["The model was fixed first, and the losses are those of fresh, independent points."],
            [
                Fault(
                    "the variables must be independent",
                    [
                        "The losses are those of the independent points on which the model was trained.",
                        "The model was fixed first, and the losses are those of successive frames of a film.",
                    ],
                    "These losses are tied to each other, through the model or through their inputs.",
                )
            ],
        ),
        Part(
            [
                "The loss is the 0-1 loss.",
                "The loss is the square loss, with labels and predictions all over $[0, 1]$.",
                "The loss is the square loss, with labels and predictions all over $[2, 3]$.",
            ],
            [
                Fault(
                    "the variables must lie between 0 and 1",
                    [
                        r"The loss is $\max(0, 1 - yy')$, with labels $\pm 1$ and scores all over $[-1, 1]$.",
                        "The loss is the square loss, with labels and predictions all over $[-1, 1]$.",
                        "The loss is the cross-entropy, with predictions all over $(0, 1)$.",
                    ],
                    "This loss can exceed 1, though its mean is small.",
                )
            ],
        ),
        Part(
            tail(1.2, 1.5, 1.8, 2),
            [
                Fault(
                    "the deviation must be at most the mean",
                    tail(2.5, 3, 4),
                    r"The threshold is more than twice the mean, so $\gamma > 1$. There the exponent is only "
                    r"$-m\mu\gamma^2/(2 + \gamma)$.",
                )
            ],
        ),
        needs=(
            "The bound needs independent variables between 0 and 1, and a threshold of at most twice their "
            "mean."
        ),
    )


@generator("regression", "When regularisation is stable")
def stability_assumptions(rng: Rng) -> Choice:
    m, lam, r = 100 * between(rng, 2, 50), between(rng, 1, 9) / 10, between(rng, 2, 9)
    return _which_fails(
        rng,
        r"The stability theorem for Tikhonov regularisation bounds risk less empirical risk by "
        rf"$2\rho^2/(\lambda m)$. A team fits scores $s = \langle \theta, x \rangle$ to ${m}$ independent "
        rf"examples with $\|x\| \le {r}$ and $y = \pm 1$, where $\theta$ ranges over all of "
        rf"$\mathbb{{R}}^d$.",
        Part(
            [r"Its loss is $\max(0, 1 - ys)$.", "Its loss is $|s - y|$.", r"Its loss is $\ln(1 + e^{-ys})$."],
            [
                Fault(
                    "the loss must be convex",
                    [r"Its loss is $\min(1, \max(0, 1 - ys))$.", r"Its loss is $\min(1, |s - y|)$."],
                    "Capping the loss keeps it Lipschitz, but not convex. The objective is then not strongly "
                    "convex, and one example can make its minimiser jump.",
                ),
                Fault(
                    "the loss must be Lipschitz",
                    ["Its loss is $(s - y)^2$.", "Its loss is $e^{-ys}$."],
                    r"This loss is convex, but its slope has no bound, so there is no $\rho$.",
                ),
            ],
        ),
        Part(
            [rf"It minimises the mean loss plus ${lam} \sum_j \theta_j^2$."],
            [
                Fault(
                    "the penalty must be strongly convex",
                    [
                        rf"It minimises the mean loss plus ${lam} \sum_j |\theta_j|$.",
                        rf"It minimises the mean loss plus ${lam} \max_j |\theta_j|$.",
                    ],
                    "A norm is convex, but linear along each ray. The proof needs the quadratic growth of "
                    r"$\lambda \|\theta\|^2$.",
                )
            ],
        ),
        Part(
            ["It claims the bound for the mean of the gap over all samples of this size."],
            [
                Fault(
                    "the bound holds only in expectation",
                    ["It claims the bound for the gap on the very sample that it has drawn."],
                    "Stability bounds the expected gap. A single sample can have a larger one.",
                )
            ],
        ),
        needs=(
            "The theorem needs a convex Lipschitz loss and the squared norm as the penalty, and it bounds an "
            "expectation."
        ),
    )


@generator("svm", "When the margin bound applies")
def margin_assumptions(rng: Rng) -> Choice:
    m, r, norm = 500 * between(rng, 2, 20), between(rng, 2, 9), between(rng, 2, 9)
    return _which_fails(
        rng,
        r"The margin bound for the maps $x \mapsto \langle w, x \rangle$ with $\|w\| \le \Lambda$ says that, "
        r"with probability $1 - \delta$, each has $R(h) \le \hat{R}_{S,\rho}(h) + 2r\Lambda/(\rho \sqrt{m}) "
        rf"+ \sqrt{{\ln(1/\delta)/(2m)}}$. A team uses it with $\delta = 0.05$ on $m = {m}$ independent "
        "examples.",
        Part(
            [
                rf"All possible inputs have norm at most $r = {r}$, and their dimension is ${10 * m}$.",
                rf"All possible inputs have norm at most $r = {r}$, in a space of infinite dimension.",
            ],
            [
                Fault(
                    "all possible inputs must lie in the ball",
                    ["The inputs are Gaussian, and it takes for $r$ the largest norm in the sample."],
                    "The bound needs a ball that holds every possible input, and a Gaussian has none.",
                )
            ],
        ),
        Part(
            [rf"It settles on $\Lambda = {norm}$ beforehand, and trains under that limit."],
            [
                Fault(
                    "the limit on the weights must not depend on the sample",
                    [r"It trains without any limit, and then takes for $\Lambda$ the norm of its $w$."],
                    r"The bound is uniform over one class. Choosing $\Lambda$ afterwards chooses among many "
                    "classes, which costs a union bound.",
                )
            ],
        ),
        Part(
            [
                r"It settles on $\rho$ before drawing the sample.",
                r"It tries many values of $\rho$ on another, independent sample, and keeps the best.",
            ],
            [
                Fault(
                    "the margin must not depend on the sample",
                    [r"It tries many values of $\rho$ on these examples, and keeps the least bound."],
                    r"The bound holds with probability $1 - \delta$ for each $\rho$, not for all at once.",
                )
            ],
        ),
        Part(
            [
                r"For the first term it takes the mean of $\min(1, \max(0, 1 - y h(x)/\rho))$, which is not "
                "0.",
                r"For the first term it takes the share of the examples with $y h(x) \le \rho$.",
            ],
            [
                Fault(
                    "the first term must not be below the margin loss",
                    [r"For the first term it takes the share of the examples with $y h(x) \le 0$."],
                    r"Examples that are right by less than $\rho$ add to the margin loss. The training error "
                    "leaves them out, and can be smaller.",
                )
            ],
        ),
        needs=(
            "The bound needs the radius, the limit on the weights and the margin fixed before the sample, "
            "and at least the margin loss as its first term. It needs no bound on the dimension."
        ),
    )


@generator("networks", "When universal approximation applies")
def approximation_assumptions(rng: Rng) -> Choice:
    d, k, epsilon = between(rng, 2, 9), between(rng, 2, 9), pick(rng, 0.1, 0.01, 0.001)
    return _which_fails(
        rng,
        "A team cites the universal approximation theorem for shallow networks, in the form that the lecture "
        "proves, to approximate a function $f$ uniformly on a set $K$.",
        Part(
            [
                r"Its activation is $1/(1 + e^{-t})$.",
                r"Its activation is $\min(1, \max(0, t))$.",
                r"Its activation is $(1 + \tanh t)/2$.",
            ],
            [
                Fault(
                    "the activation must be sigmoidal",
                    [r"Its activation is $\max(0, t)$.", "Its activation is $t^2$."],
                    "The theorem asks for a continuous activation with the limits 0 and 1, and this one is "
                    "unbounded. ReLU networks do approximate too, but that takes a further argument.",
                )
            ],
        ),
        Part(
            [
                f"The set is $[-{k}, {k}]^{d}$.",
                rf"The set holds the $x \in \mathbb{{R}}^{d}$ with $\|x\| \le {k}$.",
            ],
            [
                Fault(
                    "the set must be compact",
                    [
                        rf"The set is $\mathbb{{R}}^{d}$.",
                        rf"The set holds the $x \in \mathbb{{R}}^{d}$ with $x_2 \ge {k}$.",
                    ],
                    "This set is unbounded. A network with a bounded activation is bounded, and $f$ need not "
                    "be.",
                )
            ],
        ),
        Part(
            ["The function is $|x_1| + x_2$.", r"The function is $\max(x_1, x_2)$."],
            [
                Fault(
                    "the function must be continuous",
                    [r"The function is $\mathrm{sign}(x_1) + x_2$."],
                    "Networks are continuous, and so is any uniform limit of them.",
                )
            ],
        ),
        Part(
            [f"It claims that some network has an error below ${epsilon}$ everywhere on the set."],
            [
                Fault(
                    "the number of neurons cannot be prescribed",
                    [
                        f"It claims that some network with ${2 * d + 1}$ neurons has an error below "
                        f"${epsilon}$ everywhere on the set."
                    ],
                    "The theorem says that a network exists, and nothing of its size.",
                )
            ],
        ),
        needs=(
            "The theorem needs a sigmoidal activation, a compact set and a continuous function, and leaves "
            "the size of the network open."
        ),
    )


@generator("boosting", "When AdaBoost's bound applies")
def adaboost_assumptions(rng: Rng) -> Choice:
    rounds, gamma = 10 * between(rng, 5, 40), between(rng, 5, 15) / 100
    good, poor = num(0.49 - gamma), num(0.52 - gamma)
    return _which_fails(
        rng,
        rf"AdaBoost's theorem gives the bound $e^{{-2\gamma^2 T}}$. A team uses it with $\gamma = {gamma}$ "
        f"after $T = {rounds}$ rounds.",
        Part(
            [f"The weighted errors of its rounds lie between $0.1$ and ${good}$."],
            [
                Fault(
                    "each round must have the edge under its own weights",
                    [
                        f"The weighted errors of its rounds lie between $0.1$ and ${good}$ at first, and at "
                        f"${poor}$ from round 10 on.",
                        "It knows only that each base classifier errs on a share of the sample between "
                        f"$0.1$ and ${good}$.",
                    ],
                    r"Each round must have an error below $1/2 - \gamma$ under that round's weights. This is "
                    "why a weak learner has to work for every distribution.",
                )
            ],
        ),
        Part(
            [
                r"A classifier of weighted error $\varepsilon$ gets the vote $\ln "
                r"\sqrt{(1 - \varepsilon)/\varepsilon}$."
            ],
            [
                Fault(
                    "the votes must be those of AdaBoost",
                    [r"A classifier of weighted error $\varepsilon$ gets the vote $1 - \varepsilon$."],
                    r"Only the vote $\frac{1}{2} \ln((1 - \varepsilon)/\varepsilon)$ makes each round's "
                    r"factor as small as $2 \sqrt{\varepsilon (1 - \varepsilon)}$.",
                )
            ],
        ),
        Part(
            [
                "It claims the bound for the share of errors on the sample, whose points are not "
                "independent.",
                "It claims the bound for the share of errors on the sample.",
            ],
            [
                Fault(
                    "the bound concerns only the training error",
                    ["It claims the bound for the probability of an error on a fresh point."],
                    "The risk needs a generalisation bound as well, and the VC dimension grows with $T$.",
                )
            ],
        ),
        needs=(
            "The theorem needs AdaBoost's votes and the edge in every round. It bounds the training error of "
            "any sample, however that was drawn."
        ),
    )


@generator("embeddings", "When the Johnson–Lindenstrauss lemma applies")
def jl_assumptions(rng: Rng) -> Choice:
    n, d = 100_000 * between(rng, 1, 90), 10_000 * between(rng, 3, 9)
    small, large = between(rng, 4, 9) / 20, between(rng, 11, 16) / 20
    need, spare = ref.jl_dimension(n, small), rng.uniform(1.05, 1.4)

    def choice(epsilon: float, p: float) -> list[str]:
        return [rf"It takes $\varepsilon = {epsilon}$ and $p = {10 * math.ceil(p / 10)}$."]

    return _which_fails(
        rng,
        rf"A team has $n = {n}$ points in $\mathbb{{R}}^{{{d}}}$, and cites the lecture's "
        r"Johnson–Lindenstrauss theorem for a map into $\mathbb{R}^p$ that changes squared distances by at "
        r"most a share $\varepsilon$.",
        Part(
            choice(small, need * spare),
            [
                Fault(
                    "the target dimension must be larger",
                    choice(small, need / spare),
                    rf"The theorem needs $p \ge 20 \ln(n)/\varepsilon^2$, which is ${need:.1f}$ here.",
                ),
                Fault(
                    "the distortion must be below one half",
                    choice(large, need * spare * (small / large) ** 2),
                    r"The dimension exceeds $20 \ln(n)/\varepsilon^2$, but the proof needs $\varepsilon < "
                    "1/2$ to bring the union bound below 1.",
                ),
            ],
        ),
        Part(
            ["It claims that some linear map achieves this"],
            [
                Fault(
                    "the theorem says only that some map exists",
                    [
                        "It claims that every scaled Gaussian matrix that it may draw achieves this",
                        "It claims that the projection of PCA achieves this",
                    ],
                    "The proof shows that a random map works with positive probability. A particular map may "
                    "bring two points together.",
                )
            ],
        ),
        Part(
            [
                "for all pairs of its points.",
                "for all pairs of its points, though they lie in no small subspace.",
            ],
            [
                Fault(
                    "the guarantee covers only the given points",
                    ["for all pairs of its points, and of any points that may come later."],
                    "A linear map into fewer dimensions sends some vector to 0, so it cannot keep all "
                    "distances. The union bound covers the given pairs only.",
                )
            ],
        ),
        needs=(
            "The theorem needs a distortion below one half and a large enough target dimension. It promises "
            "some linear map for the given points, wherever they lie."
        ),
    )
