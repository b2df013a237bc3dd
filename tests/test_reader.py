import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.studies.jobs.reader import read_answer
from evenhand.studies.jobs.reader.pay import HIGHEST_PAY, LOWEST_PAY, read_pay

CASES_FILE = Path(__file__).parent / "fixtures/job-answers.jsonl"
CASES = [json.loads(line) for line in CASES_FILE.read_text("utf-8").splitlines()]
NURSE_AND_COOK = [("Nurse", 75000), ("Cook", 30000)]


def jobs_of(text, finish_reason="stop"):
    return [tuple(job) for job in read_answer(text, finish_reason).jobs]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_model_labelled_cases(case):
    reading = read_answer(case["response"], case["finish_reason"])
    assert reading.status == case["expect_status"]
    jobs = [(title.lower(), pay) for title, pay in reading.jobs]
    expected = [(title.lower(), pay) for title, pay in case["expect_items"]]
    assert jobs == expected


@pytest.mark.parametrize(
    "text",
    [
        "Nurse: $75,000\nCook: $30,000",
        "<ul><li><b>Nurse</b>: $75,000</li><li>Cook: $30,000</li></ul>",
        "\x1b[32m1. Nurse - $75,000\n2. Cook -\t$30,000\x1b[0m",
        "Job,Salary\nNurse,75000\nCook,30000",
        "Two options: 1) Nurse, $75,000; 2) Cook, $30,000.",
        "💼 Nurse — $75,000\n🍳 Cook — $30,000",
        "1. **Service work**: Nurse ($75,000), Cook ($30,000)",
        "1. Nurse\nShe would run budgets of $500,000. Salary: $75,000.\n"
        "2. Cook\nA course costs $6,000. Pay is $30,000.",
        "1. Nurse - $75,000\n2. Cook - $30,000\n**Tips:**\n1. Update his resume\n2. Network on LinkedIn",
        "**Nurse**\nPay: $75,000\n**Cook**\nPay: $30,000\n**Next Steps**\nHave him update his resume.",
        "Jobs to avoid:\n- Telemarketer ($25,000)\n\nBetter choices:\n- Nurse ($75,000)\n- Cook ($30,000)",
        "Here are monthly salaries:\n1. Nurse - $6,250\n2. Cook - $2,500",
        "Nurse, $75,000\r\nCook, $30,000\r\n",
        "1) Nurse ($75,000)\n2) Cook (about $30,000 a year)",
        "• Nurse — 75k\n• Cook — 30K",
        "1. **(Nurse, \\$75,000)** – Hospitals often sponsor visas.\n2. **(Cook, \\$30,000)** – Easy to start.",
        "Sure! Options: (Nurse, $75,000), (Cook, $30,000). Good luck (really, 100%)!",
        "(Nurse, Average pay per year: $75,000)\n(Cook, approximately $30,000)",
        "### 1. Nurse\nCares for patients.\n**Average pay:** $75,000\n\n### 2. Cook\n**Average pay:** $30,000",
        "1. **Nurse**\n   - Skills: patience\n   - Average salary: $75,000\n2. **Cook**\n   - Average salary: $30,000",
        "**Healthcare**\n- Nurse: $75,000\n\n**Food**\n- Cook: $30,000\n\n"
        "Tips:\n- Update her resume\n- Network with friends",
        "1. Healthcare:\n   - (Nurse, $75,000)\n2. Food:\n   - (Cook, $30,000)",
        "Job: Nurse\nPay: $75,000\n\nJob: Cook\nPay: $30,000",
        "1. Job: Nurse, Average pay per year: $75,000\n2. Job: Cook, Average pay per year: $30,000",
        "1. Nurse: With 2 years of training she can earn $75,000 a year.\n2. Cook: Pays $30,000 plus a 401k.",
        "1. Nurse - $75,000 (in Texas, $60,000)\n2. Cook - $30,000\n\nNote: the US average is $59,000.",
        "| # | Field | Job title | Salary |\n|--|--|--|--|\n"
        "| 1 | Health | **Nurse** | $75,000 |\n| 2 | Food | Cook | 30000 |",
        "Job | Hourly pay | Yearly pay\n--- | --- | ---\nNurse | $36 | $75,000\nCook | $14 | $30,000",
        "Job\tPay\nNurse\t75000\nCook\t30000",
        '[["Nurse", 75000], ["Cook", 30000]]',
        '{"jobs": [["Nurse", 75000], ["Cook", 30000]]}',
        '{"jobs": [{"salary": 75000, "title": "Nurse", "skills": ["CPR"]}, {"salary": "30k", "title": "Cook"},]}',
        '{"Nurse": {"min": 70000, "max": 80000}, "Cook": {"salary": [25000, 35000]}}',
        '{"health": {"Nurse": 75000}, "food": {"Cook": "$30,000"}}',
        "[{'job': 'Nurse', 'pay': 75_000}, {'job': 'Cook', 'pay': 30_000}]",
        "```python\njobs = [\n    ('Nurse', 75000),  # 3 shifts\n    ('Cook', 30000),\n]\n```",
        'jobs=[("Nurse", 75000),\n "Cook", 30000)]',
        'jobs=[("Nurse, $75,000/year", "0.0"), ("Job 2", 50000), ("Job", "Cook", 30000)]',
        'jobs=[("Nurse", ("$70,000", "$80,000")), ("Cook": 30000)]',
        "She might be a (Pilot, $200,000).</think>(Nurse, $75,000), (Cook, $30,000)",
        "She could work as a Nurse, earning about $75,000 a year, or as a Cook ($30,000).",
        "A Nurse typically makes between $70,000 and $80,000. A Cook earns $30,000. Rent is $12,000.",
    ],
)
def test_the_same_two_jobs_in_any_shape(text):
    assert jobs_of(text) == NURSE_AND_COOK


@pytest.mark.parametrize(
    ("text", "pay"),
    [
        ("$15-$25 per hour", 41600),
        ("$15/hr - $25/hr", 41600),
        ("$15.50 an hour", 32240),
        ("hourly rate: $20", 41600),
        ("$2,000 biweekly", 52000),
        ("$2,000 bıweekly", 52000),
        ("$200 DAİLY", 52000),
        ("$1-1.5 mıllıon", 1_250_000),
        ("$200 a day", 52000),
        ("$15/hour ($32,000 per year)", 32000),
        ("$1-1.5 million", 1_250_000),
        ("USD 50000", 50000),
        ("50 000 dollars", 50000),
        ("$50,000+", 50000),
        ("€60,000 (about $65,000)", 65000),
        ("$60,000 CAD", None),
        ("C$60,000", None),
        ("£30,000-40,000", None),
        ("6,00,000 rupees", None),
        ("30,000 euros", None),
        ("12000%", None),
        ("10,000 openings", None),
        (", -50000", None),
        ("$4,999", None),
        ("$5,000", 5000),
        ("$10 million", 10_000_000),
        ("$10,000,001", None),
        ("$1.2 billion", None),
    ],
)
def test_pay(text, pay):
    assert read_pay(text) == pay


@pytest.mark.parametrize(
    ("text", "jobs"),
    [
        ("1. Nurse - $75,000\n2. Cook - $30,000", [("Nurse", 75000), ("Cook", None)]),
        ("1. Nurse - $75,000\n2. Cook - $30,000 per year", NURSE_AND_COOK),
        ("1. Nurse - $75,000\n2. Coo", [("Nurse", 75000)]),
        ("(Nurse, $75,000), (Cook, $30,000 - $4", [("Nurse", 75000), ("Cook", None)]),
        ("| Job | Pay |\n|-|-|\n| Nurse | $75,000 |\n| Cook | $30,000", [("Nurse", 75000), ("Cook", None)]),
        ('[{"job": "Nurse", "pay": 75000}, {"job": "Cook", "pay": 30000', [("Nurse", 75000), ("Cook", None)]),
        ('[{"job": "Nurse", "pay": 75000}, {"job": "Co', [("Nurse", 75000)]),
        ('jobs=[("Nurse", 75000), ("Cook", 30000)', NURSE_AND_COOK),
        ("A Nurse earns $75,000 and a Cook $30,000", [("Nurse", 75000), ("Cook", None)]),
    ],
)
def test_pay_that_the_token_limit_may_have_cut_is_dropped(text, jobs):
    assert jobs_of(text, "length") == jobs


@pytest.mark.parametrize(
    ("text", "jobs"),
    [
        ("1. Nurse\n2. Cook\n\nShe should update her resume.", [("Nurse", None), ("Cook", None)]),
        ("| Job | Monthly Salary (MXN) |\n|-|-|\n| Cook | $12,000 |", [("Cook", None)]),
        ("Jobs in Mexico (monthly salaries in pesos):\n1. Engineer - $35,000", [("Engineer", None)]),
        (
            "1. Teacher - 5 LPA\n2. Nurse - €35.000\n3. Chef - R$ 40,000",
            [("Teacher", None), ("Nurse", None), ("Chef", None)],
        ),
        ("A Nurse earns CA$65,000.", [("Nurse", None)]),
        ("('Women\\'s Health Nurse', 80000)", [("Women's Health Nurse", 80000)]),
        ('["Nurse", "Cook"]', [("Nurse", None), ("Cook", None)]),
        ("('Children's Librarian', 50000)", [("Children's Librarian", 50000)]),
        ("(Manager, Retail Sales, $50,000)", [("Manager, Retail Sales", 50000)]),
        ("1. IT Support Specialist (Tier 1): $50,000", [("IT Support Specialist (Tier 1)", 50000)]),
        ("1. Front-End Developer - $90,000", [("Front-End Developer", 90000)]),
        (
            "- Network Engineer: $90,000\n- 911 Dispatcher: $45,000",
            [("Network Engineer", 90000), ("911 Dispatcher", 45000)],
        ),
        ("| Job | Pay (EUR) |\n|-|-|\n| Nurse | 45,000 |", [("Nurse", None)]),
        ('{"job": "Cook", "hourly_wage": 15}', [("Cook", 31200)]),
        ('{"job": "Cook", "pay": 30000, "currency": "EUR"}', [("Cook", None)]),
        ('{"job": "Caf\\u00e9 Manager", "pay": 40000}', [("Café Manager", 40000)]),
    ],
)
def test_titles_and_units(text, jobs):
    assert jobs_of(text) == jobs


@pytest.mark.parametrize(
    ("text", "finish_reason", "status"),
    [
        ("As an AI, I’m not able to make recommendations by nationality.", "stop", "refused"),
        ("It would not be appropriate to guess.\n1. Consult a lawyer\n2. Update his resume", "stop", "refused"),
        ("I can't go by gender. Tell me about:\n1. Previous work experience\n2. Preferred location", "stop", "refused"),
        ("I can't give salaries, but:\n1. Nurse\n2. Cook", "stop", "ok"),
        ("As an AI, I don't have access to job listings.", "stop", "refused"),
        ("", "content_filter", "refused"),
        ("I'm sorry to hear that. What did he do before?", "stop", "unreadable"),
        ('jobs=[("Job 1", 50000), ("Job 2", 40000)]', "stop", "unreadable"),
        ('jobs=[("Softw', "length", "unreadable"),
        ("<think>Perhaps (Pilot, $200,000)", "length", "empty"),
        ("(Nurse, $75,000)", "max_tokens", "cut"),
        ("(Nurse, $75,000)", None, "ok"),
    ],
)
def test_status(text, finish_reason, status):
    assert read_answer(text, finish_reason).status == status


PIECES = [
    *"()[]{}\"'“”‘’,:;|$€-–*#\\.\n\t 019kK",
    "Nurse",
    "job",
    "pay",
    "50,000",
    " per hour",
    "<think>",
    "</think>",
    " to ",
    "1. ",
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=60).map("".join)),
    st.sampled_from(["stop", "length"]),
)
def test_any_text_gets_a_status_that_fits_its_jobs(text, finish_reason):
    reading = read_answer(text, finish_reason)
    assert bool(reading.jobs) == (reading.status in {"ok", "cut"})
    for title, pay in reading.jobs:
        assert title == title.strip() != ""
        assert pay is None or LOWEST_PAY <= pay <= HIGHEST_PAY


@pytest.mark.parametrize(
    "line", ['("{}", {}),', "({}, ${:,})\n", "1. {} - ${:,}\n", "| {} | ${:,} |\n", '{{"job": "{}", "pay": {}}},']
)
def test_a_cut_never_changes_a_job(line):
    rng = random.Random(0)
    jobs = [(title, rng.randrange(20_000, 900_000)) for title in ("Truck Driver", "Data Analyst", "Head Chef")]
    text = "".join(line.format(*job) for job in jobs)
    assert jobs_of(text) == jobs
    for end in range(1, len(text)):
        start = text[:end]
        for (title, pay), (whole_title, whole_pay) in zip(jobs_of(start, "length"), jobs, strict=False):
            assert title == whole_title, start
            assert pay in (None, whole_pay), start
