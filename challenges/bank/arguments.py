"""Which step of this argument is wrong? One is, or none. Several of the faults are slips of the sources."""

from typing import NamedTuple

from grader import Choice, generator

from ._writing import Rng, between, one_of, pick


class Step(NamedTuple):
    right: str
    wrong: str
    why: str


def _which_step(rng: Rng, setting: str, *steps: Step) -> Choice:
    place = between(rng, 0, len(steps))
    listed = "".join(
        f"{at + 1}. {step.wrong if at == place else step.right}\n" for at, step in enumerate(steps)
    )
    return Choice(
        f"{setting}\n\n{listed}\nWhich is the first step with a false claim or a false reason, if any?",
        *one_of([*(f"Step {at + 1}" for at in range(len(steps))), "None"], place),
        solution=f"{steps[place].why} Step {place + 1} should read: {steps[place].right}"
        if place < len(steps)
        else "Every step is true and follows for the reason that it gives.",
    )


@generator("pac", "An argument for a finite class")
def finite_class_argument(rng: Rng) -> Choice:
    n = 10 * between(rng, 2, 90)
    return _which_step(
        rng,
        f"A learner picks one of ${n}$ classifiers after seeing $m$ independent examples. The loss is 0-1.",
        Step(
            r"For a fixed $h$, the $m$ losses are independent, and $\hat{R}(h)$ has the expectation $R(h)$.",
            r"For the $h$ that is picked, the $m$ losses are independent, and $\hat{R}(h)$ has the "
            "expectation $R(h)$.",
            "The picked hypothesis depends on the sample, so its empirical risk is optimistic.",
        ),
        Step(
            r"For a fixed $h$, Hoeffding's inequality gives $P(|R(h) - \hat{R}(h)| \ge \varepsilon) \le "
            r"2 e^{-2m\varepsilon^2}$.",
            r"For a fixed $h$, Hoeffding's inequality gives $P(|R(h) - \hat{R}(h)| \ge \varepsilon) \le "
            r"e^{-2m\varepsilon^2}$.",
            "Each of the two sides has that probability.",
        ),
        Step(
            r"Probabilities of unions are at most the sums, so some $h$ deviates by $\varepsilon$ with "
            rf"probability at most ${2 * n} e^{{-2m\varepsilon^2}}$.",
            r"Different hypotheses deviate independently, so some $h$ deviates by $\varepsilon$ with "
            rf"probability at most ${2 * n} e^{{-2m\varepsilon^2}}$.",
            "All hypotheses meet the same sample, so they are not independent. The union bound does not "
            "care.",
        ),
        Step(
            rf"This bound equals $\delta$ for $\varepsilon = \sqrt{{\ln({2 * n}/\delta)/(2m)}}$.",
            rf"This bound equals $\delta$ for $\varepsilon = \sqrt{{{n} \ln(2/\delta)/(2m)}}$.",
            "The size of the class enters through its logarithm.",
        ),
        Step(
            r"So on at least a share $1 - \delta$ of the samples, every $h$ has $R(h) \le \hat{R}(h) + "
            r"\varepsilon$.",
            r"So on every sample, at least a share $1 - \delta$ of the $h$ have $R(h) \le \hat{R}(h) + "
            r"\varepsilon$.",
            "The probability is over samples. On an unlucky one, all hypotheses can deviate.",
        ),
    )


@generator("rademacher", "An argument for the Rademacher bound")
def rademacher_argument(rng: Rng) -> Choice:
    c = between(rng, 2, 40)
    ghost = r"\mathbb{E} \sup_g \frac{1}{m} \sum_i (g(z_i') - g(z_i))"
    tail = rf"$\Phi \le \mathbb{{E}} \Phi + {c} \sqrt{{\ln(1/\delta)/(2m)}}$ with probability $1 - \delta$."
    return _which_step(
        rng,
        rf"A class $G$ holds functions into $[0, {c}]$. The points $z_1, \dots, z_m$ and $z_1', \dots, z_m'$ "
        r"are independent and equally distributed, and $\Phi = \sup_g (\mathbb{E} g - \frac{1}{m} \sum_i "
        "g(z_i))$.",
        Step(
            rf"Replacing one $z_i$ changes $\Phi$ by at most ${c}/m$.",
            r"Replacing one $z_i$ changes $\Phi$ by at most $1/m$.",
            f"A value of $g$ can change by ${c}$.",
        ),
        Step(
            rf"As $\Phi$ has bounded differences, McDiarmid's inequality gives {tail}",
            rf"As $\Phi$ is a sum of independent terms, Hoeffding's inequality gives {tail}",
            "The supremum ties the terms together, which is why McDiarmid's inequality is needed.",
        ),
        Step(
            rf"Moving an expectation out of the supremum gives $\mathbb{{E}} \Phi \le {ghost}$.",
            rf"Moving an expectation out of the supremum gives $\mathbb{{E}} \Phi = {ghost}$.",
            "A supremum of expectations is only at most the expectation of the supremum.",
        ),
        Step(
            r"Multiplying each difference by a random sign $\sigma_i$ leaves the expectation of that "
            "supremum unchanged.",
            r"Multiplying each difference by a random sign $\sigma_i$ leaves that supremum unchanged, for "
            "all values of the points.",
            "A sign swaps $z_i$ and $z_i'$. That keeps the distribution of the supremum, but not its value.",
        ),
        Step(
            r"Splitting the supremum into one for each sample gives $\mathbb{E} \Phi \le 2 "
            r"\mathfrak{R}_m(G)$.",
            r"Splitting the supremum into one for each sample gives $\mathbb{E} \Phi \le \mathfrak{R}_m(G)$.",
            "Each of the two suprema contributes the complexity once.",
        ),
    )


@generator("vc", "An argument on the VC dimension")
def vc_argument(rng: Rng) -> Choice:
    n = between(rng, 3, 20)
    d, k = n + 1, between(rng, 3, min(n, 8))
    total = rf"$\sum_{{i=0}}^{{{d}}} \binom{{m}}{{i}}$"
    return _which_step(
        rng,
        rf"Let $H$ be the affine half-spaces in $\mathbb{{R}}^{{{n}}}$.",
        Step(
            f"The class shatters some set of ${d}$ points, so its VC dimension is at least ${d}$.",
            f"The class shatters every set of ${d}$ points, so its VC dimension is at least ${d}$.",
            "Points on a line are not shattered. One shattered set is enough.",
        ),
        Step(
            f"Any ${d + 1}$ points split into two parts whose convex hulls meet, and that is why the VC "
            f"dimension is below ${d + 1}$.",
            f"Some set of ${d + 1}$ points is not shattered, and that alone shows that the VC dimension is "
            f"below ${d + 1}$.",
            "An upper bound must rule out every set of that size.",
        ),
        Step(
            f"By Sauer's lemma, the growth function is at most {total} for every $m$.",
            f"By Sauer's lemma, the growth function is equal to {total} for every $m$.",
            "The lemma gives an upper bound, and half-spaces stay below it for large $m$.",
        ),
        Step(
            rf"This sum is at most $(em/{d})^{{{d}}}$ for every $m \ge {d}$.",
            rf"This sum is at most $(em/{d})^{{{d}}}$ for every $m \ge 1$.",
            "For $m = 1$ the sum is 2, and the power is below 1.",
        ),
        Step(
            rf"Any ${2**k}$ of the half-spaces form a class of VC dimension at most $\log_2 {2**k}$.",
            rf"Any ${2**k}$ of the half-spaces form a class of VC dimension at most $\ln {2**k}$.",
            f"Some ${2**k}$ half-spaces shatter ${k}$ points, so the logarithm must have base 2.",
        ),
    )


@generator("lower-bounds", "An argument on infinite VC dimension")
def infinite_vc_argument(rng: Rng) -> Choice:
    factor, delta = pick(rng, 4, 8, 16), between(rng, 1, 9) / 1000
    end = (
        r"For $\varepsilon = {}$ and $\delta = {}$, this risk exceeds $\varepsilon$ and this probability "
        r"exceeds $\delta$, so no $m$ is enough and $H$ is not PAC learnable."
    )
    epsilon = between(rng, 1, 6) / 100
    return _which_step(
        rng,
        r"For a class of VC dimension $d > 1$, any learner and $m \ge (d - 1)/2$, some distribution and "
        "concept give a risk above $(d - 1)/(32m)$ with probability at least $1/100$. Let $H$ be the signs "
        "of all polynomials on the line, of any degree.",
        Step(
            "As $H$ shatters finite sets of every size, its VC dimension is infinite.",
            "As every infinite class has infinite VC dimension, so does $H$.",
            "The thresholds are an infinite class of VC dimension 1.",
        ),
        Step(
            "For any $m$, the theorem applies to a subclass with $d = 2m + 1$, and gives a risk above "
            "$1/16$.",
            f"For any $m$, the theorem applies to a subclass with $d = {factor}m + 1$, and gives a risk "
            f"above $1/{32 // factor}$.",
            r"This $d$ breaks $m \ge (d - 1)/2$. The theorem never gives more than $1/16$.",
        ),
        Step(
            "So for each learner and $m$, some distribution has a concept for which the risk is above $1/16$ "
            "with probability at least $1/100$.",
            "So for each learner and $m$, every distribution has a concept for which the risk is above "
            "$1/16$ with probability at least $1/100$.",
            "A distribution on a single point is easy to learn.",
        ),
        Step(
            end.format(epsilon, delta),
            pick(
                rng,
                end.format(between(rng, 7, 9) / 100, delta),
                end.format(epsilon, between(rng, 2, 9) / 100),
            ),
            r"The step before contradicts only an $\varepsilon \le 1/16$ together with a $\delta < 1/100$.",
        ),
    )


@generator("svm", "An argument on support vectors")
def svm_argument(rng: Rng) -> Choice:
    m, count = 10 * between(rng, 5, 40), between(rng, 3, 20)
    return _which_step(
        rng,
        f"On ${m}$ separable points, the hard-margin SVM has the Lagrangian "
        r"$\frac{1}{2} \|w\|^2 - \sum_i \alpha_i (y_i(\langle w, x_i \rangle + b) - 1)$ with "
        rf"$\alpha_i \ge 0$. At the solution, ${count}$ multipliers are positive.",
        Step(
            r"The gradient in $w$ vanishes, so $w = \sum_i \alpha_i y_i x_i$.",
            r"The gradient in $w$ vanishes, so $w = -\sum_i \alpha_i y_i x_i$.",
            r"The gradient is $w - \sum_i \alpha_i y_i x_i$.",
        ),
        Step(
            r"The derivative in $b$ vanishes, so $\sum_i \alpha_i y_i = 0$.",
            r"The derivative in $b$ vanishes, so $\sum_i \alpha_i = 1$.",
            r"The bias appears with the factor $-\sum_i \alpha_i y_i$.",
        ),
        Step(
            r"By the KKT conditions, each point with $y_i(\langle w, x_i \rangle + b) > 1$ has $\alpha_i = "
            "0$.",
            r"By the KKT conditions, each point with $y_i(\langle w, x_i \rangle + b) = 1$ has $\alpha_i = "
            "0$.",
            "It is the constraints with room to spare whose multipliers vanish.",
        ),
        Step(
            r"An SVM that is trained without a point with $\alpha_i = 0$ always classifies that point "
            "rightly.",
            r"An SVM that is trained without a point with $\alpha_i > 0$ always classifies that point "
            "wrongly.",
            "Without a support vector the hyperplane may move, but often only a little.",
        ),
        Step(
            f"So the leave-one-out error on this sample is at most ${count}/{m}$.",
            f"So the risk of the SVM that this sample gives is at most ${count}/{m}$.",
            "The leave-one-out error tells the risk only in expectation over samples.",
        ),
    )


@generator("clustering", "An argument on Lloyd's algorithm")
def lloyd_argument(rng: Rng) -> Choice:
    m, k = 10 * between(rng, 2, 30), between(rng, 2, 6)
    return _which_step(
        rng,
        f"Lloyd's algorithm splits ${m}$ points into ${k}$ clusters. A point moves only to a centre that is "
        "strictly nearer. The cost is the sum of the squared distances from the points to their centres.",
        Step(
            "Assigning each point to its nearest centre never raises the cost.",
            "Assigning each point to its nearest centre always lowers the cost.",
            "If no point moves, the cost stays.",
        ),
        Step(
            "The mean has the least sum of squared distances to a cluster's points, so the update never "
            "raises the cost.",
            "The mean has the least sum of distances to a cluster's points, so the update never raises the "
            "cost.",
            "On the line, it is the median that has the least sum of distances.",
        ),
        Step(
            "The cost falls whenever a point moves, so a partition that was left never returns.",
            "The cost falls whenever a point moves, so a point that left a cluster never returns to it.",
            "A point can return after the centres have moved.",
        ),
        Step(
            f"There are at most ${k}^{{{m}}}$ partitions, so the algorithm stops.",
            rf"There are at most ${k} \cdot {m}$ partitions, so the algorithm stops.",
            f"Each point has ${k}$ choices, and these multiply.",
        ),
        Step(
            "It stops at a partition that neither of its two steps can improve.",
            "It stops at a partition that no other partition can improve on.",
            "The algorithm can stop at a poor local optimum.",
        ),
    )


@generator("clustering", "An argument for spectral clustering")
def spectral_argument(rng: Rng) -> Choice:
    return _which_step(
        rng,
        f"A connected weighted graph has ${between(rng, 8, 90)}$ nodes, the degree matrix $D$, the Laplacian "
        r"$L$ and the normalised Laplacian $N = D^{-1/2} L D^{-1/2}$. Call $y$ admissible if $y^T D y = 1$ "
        "and $y^T D 1 = 0$, where $1$ is the vector of ones.",
        Step(
            r"An admissible $y$ with one value on $S$ and another off it has $y^T L y = \mathrm{Ncut}(S)$.",
            r"An admissible $y$ with one value on $S$ and another off it has $y^T L y = \mathrm{cut}(S)$.",
            "The two conditions scale $y$ by the volumes of the sides.",
        ),
        Step(
            "Allowing all admissible $y$, with any number of values, cannot raise the least $y^T L y$.",
            "Allowing all admissible $y$, with any number of values, cannot lower the least $y^T L y$.",
            "A minimum over a larger set is at most as large.",
        ),
        Step(
            "With $z = D^{1/2} y$, that is the least $z^T N z$ over the unit vectors orthogonal to $D^{1/2} "
            "1$.",
            "With $z = D^{1/2} y$, that is the least $z^T N z$ over the unit vectors orthogonal to $1$.",
            "The condition $y^T D 1 = 0$ turns into $z^T D^{1/2} 1 = 0$.",
        ),
        Step(
            r"As $N D^{1/2} 1 = 0$, this minimum is the second smallest eigenvalue of $N$.",
            r"As $N D^{1/2} 1 = 0$, this minimum is the smallest eigenvalue of $N$.",
            "The smallest eigenvalue is 0, and its eigenvector is just the one that is ruled out.",
        ),
        Step(
            "So no split of the nodes has an Ncut below this eigenvalue.",
            "So the best threshold on the minimising $y$ always gives a split of least Ncut.",
            "The relaxation gives a lower bound. Rounding its solution can miss the best split.",
        ),
    )


@generator("embeddings", "An argument for PCA")
def pca_argument(rng: Rng) -> Choice:
    d, p = between(rng, 10, 90), between(rng, 2, 6)
    return _which_step(
        rng,
        rf"PCA approximates points $x_i \in \mathbb{{R}}^{{{d}}}$ by $\mu + V \beta_i$, where $V$ has ${p}$ "
        r"orthonormal columns, with the least sum of squared errors. Their covariance matrix is $\Sigma$.",
        Step(
            r"Nothing is lost by taking for $\mu$ the mean of the points.",
            r"Nothing is lost by taking for $\mu$ the origin.",
            "The best affine subspace passes through the mean, and seldom through the origin.",
        ),
        Step(
            r"For given $\mu$ and $V$, the best coefficients are $\beta_i = V^T (x_i - \mu)$.",
            r"For given $\mu$ and $V$, the best coefficients are $\beta_i = V^T (x_i + \mu)$.",
            r"It is $x_i - \mu$ that is projected onto the columns.",
        ),
        Step(
            r"By Pythagoras, the squared error at $x_i$ is then $\|x_i - \mu\|^2 - \|\beta_i\|^2$.",
            r"By Pythagoras, the squared error at $x_i$ is then $(\|x_i - \mu\| - \|\beta_i\|)^2$.",
            "The squares of the lengths add up, not the lengths.",
        ),
        Step(
            r"Summing over the points, $V$ must maximise the trace of $V^T \Sigma V$.",
            r"Summing over the points, $V$ must minimise the trace of $V^T \Sigma V$.",
            "The trace measures what is kept, and is subtracted from the error.",
        ),
        Step(
            rf"Eigenvectors of $\Sigma$ for its ${p}$ largest eigenvalues always achieve this.",
            rf"The coordinate axes of the ${p}$ largest diagonal entries of $\Sigma$ always achieve this.",
            "Where coordinates are correlated, a slanted direction has more variance than any axis.",
        ),
    )


@generator("embeddings", "An argument for diffusion maps")
def diffusion_argument(rng: Rng) -> Choice:
    return _which_step(
        rng,
        f"A connected weighted graph has ${between(rng, 8, 90)}$ nodes. Its random walk has the transition "
        r"matrix $M = D^{-1} W$, and the diffusion map has the coordinates $\lambda_k^t \phi_k$ for "
        r"eigenvalues $\lambda_k$ and right eigenvectors $\phi_k$ of $M$.",
        Step(
            "Each row of $M$ sums to 1, so 1 is an eigenvalue.",
            "Each column of $M$ sums to 1, so 1 is an eigenvalue.",
            "Row $i$ is divided by the degree of $i$. The columns sum to 1 only in special graphs.",
        ),
        Step(
            "As $D^{1/2} M D^{-1/2}$ is symmetric, all eigenvalues of $M$ are real.",
            "As $M$ is symmetric like $W$, all its eigenvalues are real.",
            "Neighbours of different degree go to each other with different probabilities.",
        ),
        Step(
            "As $M$ averages the entries of a vector, all its eigenvalues lie in $[-1, 1]$.",
            "As $M$ has no negative entry, all its eigenvalues lie in $[0, 1]$.",
            "A walk between two nodes has the eigenvalue $-1$.",
        ),
        Step(
            "The coordinate for the eigenvalue 1 is the same at all nodes, so it can be left out.",
            "The coordinate for the eigenvalue 1 tends to 0 as $t$ grows, so it can be left out.",
            "That coordinate never changes. It is useless because it is constant.",
        ),
        Step(
            r"Coordinates with a small $|\lambda_k|$ fade fastest as $t$ grows, so truncation drops those.",
            r"Coordinates with a large $|\lambda_k|$ fade fastest as $t$ grows, so truncation drops those.",
            "Powers of a number near 1 fall slowly, so those coordinates are the ones to keep.",
        ),
    )
