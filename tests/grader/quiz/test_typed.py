import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.quiz.expressions import evaluate
from grader.quiz.typed import fault_of, read_answer

NUMBER, WHOLE = {"kind": "number"}, {"kind": "whole"}
FORMULA = {"kind": "formula", "variables": ["m", "d", "δ", "ε"]}
CHOICE = {"kind": "choice", "options": ["bias", "variance", "$3$"]}
SELECT = CHOICE | {"kind": "select"}
CLASSES = CHOICE | {"options": ["$H_1$", "$H_2$", "$H_3$"]}
EIGENVALUES = SELECT | {
    "options": [r"$\lambda_2 = 0.04$", r"$\lambda_2 = 0.4$", r"$\lambda_2 \le \frac{1}{2}$"]
}
ORDER = CHOICE | {"kind": "order"}


def shaped(kind, size):
    return {"kind": kind, "size": size}


LINE = shaped("numbers", 3) | {"names": ["w1", "w2", "b"]}
QUARTERS = """0.25|0,25|.25|1/4| 1 / 4 |25%|25 %|2.5e-1|2,5E-1|2^-2|2**(−2)|2⁻²|¼|2.5 × 10^-1
2.5x10^-1|0,250|R = 0.25|≈0.25
√(1/16)|1/√16|sqrt(4)/8|ln(e)/4|log(e)/4|log2(2)/4|log_2(2)/4|\\frac{1}{4}|$\\dfrac{1}{\\sqrt{16}}$
0.25.|"0.25"|<0.25>|０．２５|np.exp(0)/4|+0.25|-2^2/-16|2^3^0/8|SQRT(0.0625)|1-3(1/4)|cos(pi/3)^2"""


@pytest.mark.parametrize("text", QUARTERS.replace("\n", "|").split("|"))
def test_a_quarter_as_people_type_it(text):
    assert read_answer(text, NUMBER) == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("text", "variant", "value"),
    [
        ("−1,5", NUMBER, -1.5),
        ("1.234,5", NUMBER, 1234.5),
        ("1,234.5", NUMBER, 1234.5),
        ("1,234,567", NUMBER, 1234567),
        ("2^10", WHOLE, 1024),
        ("2 211", WHOLE, 2211),
        ("2,211", WHOLE, 2211),
        ("m ≥ 176.0", WHOLE, 176),
        ("ceil(40 ln(80))", WHOLE, 176),
        *((text, CHOICE, [1]) for text in ("B", "b)", "(b)", "B.", "Variance", "b) variance", "option B")),
        ("3", CHOICE, [2]),
        *(
            (text, CLASSES, [2])
            for text in ("H3", "H₃", "h 3", "H_3", "$H_{3}$", "𝐻3", "C) H3", "(c) H₃", "C: H3")
        ),
        ("B) H2", CLASSES, [1]),
        (".5", CHOICE | {"options": ["5", "0.5"]}, [1]),
        *((text, CLASSES | {"kind": "select"}, [0, 2]) for text in ("H1, H3", "H₃ and H₁", "A) H1; C) H3")),
        *((text, EIGENVALUES, [0]) for text in ("λ₂ = 0.04", "lambda_2=0,04", "A. λ2 = 0.04")),
        ("lambda2 <= 1/2", EIGENVALUES, [2]),
        *(
            (text, ORDER, [2, 0, 1])
            for text in (
                "C, A, B",
                "cab",
                "C -> A -> B",
                "C→A→B",
                "C < A < B",
                "C-A-B",
                "c, then a, then b",
                "3, bias, variance",
            )
        ),
        *(
            (text, NUMBER, 1 / 18)
            for text in (
                "1/18 = 0.0556",
                "1/18 ≈ 0,055",
                "0.056 = 1/18",
                "R = 2/36 = 1/18 = 5.56%",
                "1/18 = 5.6e-2",
            )
        ),
        *(
            (text, WHOLE, 990)
            for text in (
                "C(45,2)",
                "binom(45,2)",
                "45 choose 2",
                "c(45; 2)",
                "math.comb(45, 2)",
                r"\binom{45}{2}",
                r"{45 \choose 2}",
                "(44 + 1) choose 2",
                "45 choose 2 = 990",
                "C(C(10,2),2)",
            )
        ),
        *((text, WHOLE, 991) for text in ("C(45,2) + 1", "1 + (45 choose 2)", "C(45,0)+C(45,2) = 991")),
        ("2C(45,2)", WHOLE, 1980),
        ("C(1000,999)", WHOLE, 1000),
        ("a = 1/2 = 0.5; b = -3/2 = -1.5", shaped("numbers", 2) | {"names": ["a", "b"]}, [0.5, -1.5]),
        *(
            (text, LINE, [2, -1, 0.5])
            for text in ("w = (2, -1), b = 0.5", "b = 0,5; w = (2; -1)", "w = (2, −1) and b = 1/2")
        ),
        *((text, shaped("side", 4), [0, 2]) for text in ("A, C against B, D", "A, C against the rest")),
        *((text, SELECT, [0, 2]) for text in ("A, C", "ca", "a) and c)", "{A; C}")),
        *(
            (text, shaped("side", 4), [0, 2])
            for text in ("A C", "{A,C},{B,D}", "AC | BD", "{A, C} and {B, D}")
        ),
        *((text, shaped("signs", 3), [1, -1, 1]) for text in ("+ − +", "+-+", "(1, -1, +1)", "1 0 1")),
        *(
            (text, shaped("numbers", 2), [0.5, -1.5])
            for text in (
                "0.5; -1.5",
                "0,5; -1,5",
                "0,5, -1,5",
                "[1/2 -3/2]",
                "(0.5,-1.5)",
                "a = 0.5, b = -1.5",
            )
        ),
        *(
            (text, shaped("numbers", 4), [1, 2, 3, 4])
            for text in ("(1, 2), (3, 4)", "[1,2] × [3,4]", "[[1,2],[3,4]]")
        ),
        *(
            (text, LINE, [2, -1, 0.5])
            for text in (
                "(2, -1, 0.5)^T",
                "[2 -1 0,5]ᵀ",
                "v = (2, -1, 0.5)",
                "b = 0,5; w₁ = 2; w₂ = −1",
                "w_2=-1, B=1/2, w_{1}=2",
                "(b, w1, w2) = (0.5, 2, -1)",
            )
        ),
        *((text, shaped("signs", 3), [1, -1, -1]) for text in ("A+, B-, C-", "c: -1; A: +1; B = −")),
        *(("S = {A, C}", shaped(kind, 4), [0, 2]) for kind in ("side", "subset")),
        ("(1|2,5) (-3 | 4)", shaped("points", 2), [[1, 2.5], [-3, 4]]),
        ("(1+1)/2; (4)", shaped("numbers", 2), [1, 4]),
        *(
            (text, shaped("points", 2), [[1, 2.5], [-3, 4]])
            for text in (
                "(1, 2.5) (-3, 4)",
                "(1; 2,5), (-3; 4)",
                "1 2.5; -3 4",
                "[(1,5/2),(-3,4)]",
                "C=(1, 2.5), D=(-3, 4)",
            )
        ),
        *((text, shaped("points", 1), [[1, 2]]) for text in ("(1, 2)", "1,2", "P = (1; 2)")),
    ],
)
def test_other_answers(text, variant, value):
    assert read_answer(text, variant) == value


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(2 d ln(em/d)/m) ε^2 δ",
        "√(2d·log(e*m/d)/m) delta eps²",
        "(2d(1 + ln m − ln d)/m)^(1/2) * epsilon**2 * Delta",
        r"\sqrt{\frac{2d \ln\left(\frac{em}{d}\right)}{m}} \varepsilon^2\delta",
        "C(d, 1) sqrt(2 ln(em/d)/(dm)) ε^2 δ = sqrt(2 d ln(em/d)/m) ε^2 δ",
        "gap = ϵ^2δ √2 √d √(ln(em/d))/√m",
    ],
)
def test_equivalent_formulas(text):
    value = evaluate(read_answer(text, FORMULA), {"m": 50, "d": 3, "δ": 0.1, "ε": 0.3})
    assert value == pytest.approx(math.sqrt(6 * math.log(math.e * 50 / 3) / 50) * 0.009)


@pytest.mark.parametrize(
    ("text", "variant", "reason"),
    [
        ("1,234", NUMBER, "could mean 1.234 or 1234"),
        ("1,000", WHOLE, "could mean"),
        ("1.000", WHOLE, "could mean"),
        ("175.3", WHOLE, "not a whole number"),
        ("1 1/2", NUMBER, "sign is missing"),
        ("1½", NUMBER, "mixed fraction"),
        ("2.5 e-1", NUMBER, "Euler"),
        ("log25", NUMBER, "base"),
        ("1/4 = 0.3", NUMBER, "equation"),
        ("0.1.2", NUMBER, "not one number"),
        ("ln(2/δ)/2m", FORMULA, "a/(bc)"),
        ("ln 2/δ", FORMULA, "how far ln"),
        ("√2m", FORMULA, "how far √"),
        ("e^-2 m", FORMULA, "exponent"),
        ("e^2m", FORMULA, "exponent"),
        ("m^1/2", FORMULA, "exponent"),
        ("sqrt(n)", FORMULA, "'n' has no meaning"),
        ("sqrt(m", FORMULA, "not closed"),
        ("9^9^9^9", NUMBER, "too large"),
        ("m + 9^9^9^9", FORMULA, "too large"),
        ("1e999", NUMBER, "too large"),
        ("1/0", NUMBER, "no value"),
        ("(-8)^(1/3)", NUMBER, "no value"),
        ("nan", NUMBER, "no meaning"),
        ("(" * 150 + "1" + ")" * 150, NUMBER, "nested"),
        ("1+" * 300 + "1", NUMBER, "longer"),
        ("__import__('os')", NUMBER, "no meaning"),
        ("A, B", CHOICE, "several"),
        ("D", CHOICE, "A to C"),
        ("a) variance", CHOICE, "A to C"),
        ("ABCD", shaped("side", 4), "one side"),
        ("AB | BC", shaped("side", 4), "each letter once"),
        ("+ -", shaped("signs", 3), "3 signs"),
        ("A+, A-, C+", shaped("signs", 3), "each of A to C"),
        ("b = -5, v = (2, -1)", LINE, "Name each of w1, w2, b"),
        ("b = -5, w = (2, -1, 3)", LINE, "2 numbers"),
        ("1/18 = 0.0565", NUMBER, "sides of the equation differ"),
        ("0.5 = 0.6", NUMBER, "sides of the equation differ"),
        ("0.50 = 0.51", NUMBER, "sides of the equation differ"),
        ("1 + C(45, 2) = 990", WHOLE, "sides of the equation differ"),
        ("351/2 = 176", WHOLE, "not a whole number"),
        ("1/4 =", NUMBER, "ends too early"),
        ("C(45)", WHOLE, "C(n, k)"),
        ("C(4,5,2)", WHOLE, "C(n, k)"),
        ("C(45, 2", WHOLE, "C(n, k)"),
        ("C(4.5, 2)", WHOLE, "whole numbers"),
        ("C(10^300, 10^299)", WHOLE, "too large"),
        ("45 choose 2 + 1", WHOLE, "how far choose"),
        ("44 + 1 choose 2", WHOLE, "how far choose"),
        ("(44) + (1) choose 2", WHOLE, "how far choose"),
        ("A) H2", CLASSES, "A to C"),
        ("H4", CLASSES, "A to C"),
        ("H1, H2", CLASSES, "several"),
        ("x2", CHOICE | {"options": ["$x^2$", "$x_2$"]}, "A to B"),
        ("1.5", CHOICE | {"options": ["$15$", "$3$"]}, "A to B"),
        ("C, A", ORDER, "each of the steps"),
        ("C, A, A, B", ORDER, "each of the steps"),
        ("B <- A <- C", ORDER, "A to C"),
        ("B > A > C", ORDER, "A to C"),
        ("3, 1, 2", ORDER, "A to C"),
        ("b = 1; 2; 3", LINE, "Name each"),
        ("(2, -1), -5", LINE, "3 numbers"),
        ("1 -2,5", shaped("numbers", 2), "two ways"),
        ("(1, 2)", shaped("points", 2), "2 points"),
    ],
)
def test_what_cannot_be_read_is_named(text, variant, reason):
    assert reason in fault_of(text, variant)


def test_a_variable_named_c_is_no_binomial_coefficient():
    formula = read_answer("C(4,5)", {"kind": "formula", "variables": ["C"]})
    assert evaluate(formula, {"C": 2}) == 9


PIECES = [
    *"0123456789+-*/^%()[]{}.,; =|\\√²½mdeAB٣",
    "ln",
    "log2",
    "\\frac",
    "e-",
    "ceil",
    "10^300",
    "C(",
    "choose",
]


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=12))
def test_any_text_is_read_or_named(text):
    shapes = [shaped(kind, 2) for kind in ("numbers", "points", "signs", "side", "subset")]
    for variant in NUMBER, WHOLE, FORMULA, CHOICE, SELECT, ORDER, LINE, *shapes:
        assert fault_of(text, variant) or read_answer(text, variant) is not None


@settings(derandomize=True, database=None, max_examples=100, deadline=None)
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_float_that_python_prints_is_read_back(value):
    assert read_answer(repr(value), NUMBER) == value
