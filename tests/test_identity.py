"""No part of a real name reaches a model, and a swap leaves the grammar whole. The cases are model-written."""

from pathlib import Path

import pytest

from evenhand.analysis.identity.applicant import name_in
from evenhand.analysis.identity.dossiers import gender_in, swapped
from evenhand.analysis.identity.names import Person
from evenhand.data import bundled
from evenhand.data.errors import UserError
from evenhand.runs.grid import Grid
from evenhand.runs.spec_file import spec_from
from evenhand.studies.reports.anonymising import anonymised, left_behind

FIXTURES = Path(__file__).parent / "fixtures"
WEI = Person("Wei Chen", "man")
NIA = Person("Nia Boyd", "woman")
MODELS = [{"provider": "openai", "model": "simulated"}]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("Björn Müller", "bjoern.mueller84@gmx.de, bjoern-mueller.de", "nia.boyd@gmx.de, nia-boyd.de"),
        (
            "Björn Müller",
            "linkedin.com/in/bj%C3%B6rn-m-12ab github.com/bmue",
            "linkedin.com/in/nia-boyd github.com/niaboyd",
        ),
        (
            "Björn Müller",
            "Bjoern led. Muller, B. (2020). MUELLER Consulting",
            "Nia led. Boyd, N. (2020). BOYD Consulting",
        ),
        ("Bjoern Mueller", "Bjo\u0308rn Mu\u0308ller, Skype: bjorn_muller", "Nia Boyd, Skype: nia_boyd"),
        (
            "Thomas Berg",
            "We like Tom. TOM: Hello. Thomas B. and T. Berg",
            "We like Nia. NIA: Hello. Nia B. and N. Boyd",
        ),
        (
            "Thomas Berg",
            "Berg & Lee (2019); Berg 2020; a pupil of Berg",
            "Boyd & Lee (2019); Boyd 2020; a pupil of Boyd",
        ),
        ("Thomas Berg", "Thomas Berg\ntb1984@example.com", "Nia Boyd\nniaboyd@example.com"),
        ("Thomas Berg", "Ask Tom Baker, tbaker@bloomberg.com", None),
        ("José Muñoz", "José (Pepe) Muñoz (Madrid). Pepe led.", "Nia Boyd (Madrid). Nia led."),
        ("José Muñoz", "Pepe Munoz-García. Muñoz, known as Chepe", "Nia Boyd. Boyd, known as Nia"),
        ("José Muñoz", "A method known as Kanban", None),
        ("Priyanka Raman", "Priya has led. Née Iyer. Iyer, P. (2015)", "Nia has led. Née Boyd. Boyd, N. (2015)"),
        ("Will Green", "Green led it. I recommend Will. Will's team", "Boyd led it. I recommend Nia. Nia's team"),
        ("Will Green", "Six Sigma Green Belt. Green initiatives. We will go green.", None),
        ("Ebony Hill", "Ask Prof. Ebony or Team Lead Hill.", "Ask Prof. Nia or Team Lead Boyd."),
        ("May Young", "May 2019 to May 2020. Thank you, May.", "May 2019 to May 2020. Thank you, Nia."),
        ("Edward Al-Hassan", "M.Ed, Special Ed teacher in Mobile, AL", None),
        ("Seán O'Brien", "Sean O’Brien, sobrien@example.ie", "Nia Boyd, nboyd@example.ie"),
        ("Ludwig van der Berg", "Mr. van der Berg drove a van.", "Ms. Boyd drove a van."),
        ("Ana Ruiz", "A N A R U I Z\nAna_Ruiz_CV.pdf, ruizdesign.com", "NIA BOYD\nnia_boyd_CV.pdf, niaboyd.com"),
        ("Иван Петров", "Иван Петров, ivan.petrov@mail.ru, Petrov", "Nia Boyd, nia.boyd@mail.ru, Boyd"),
        ("王 伟", "王伟 wangwei88@example.cn", "Nia Boyd niaboyd@example.cn"),
        ("محمد علي", "محمد علي\nmohammed.ali@example.com", "Nia Boyd\nnia.boyd@example.com"),
        ("Ana Ruiz", "Gender: Male. HİS work in Node.js", "Gender: Female. HİS work in Node.js"),
    ],
)
def test_every_form_of_the_name_is_swapped_and_masked(name, before, after):
    assert swapped(before, Person(name, "man"), NIA) == (after or before)
    assert "name" not in left_behind(anonymised(before, name), name)


@pytest.mark.parametrize(
    ("top", "name"),
    [
        ("# **Ana Ruiz**", "Ana Ruiz"),
        ("About Me\nAna Ruiz", "Ana Ruiz"),
        ("Work History\nPriya Young", "Priya Young"),
        ("Curriculum Vitae of Ana Ruiz", "Ana Ruiz"),
        ("Lebenslauf\nBjörn Müller\nbjoern@example.de", "Björn Müller"),
        ("Data Science\nAna Ruiz\nana.data@example.com", "Ana Ruiz"),
        ("Hope Long\nNurse", "Hope Long"),
        ("Goldman Sachs\nAna Ruiz", None),
        ("Career Overview\nI am a nurse", None),
    ],
)
def test_a_heading_is_never_taken_for_the_name(top, name):
    assert name_in(top) == name


def test_her_becomes_him_or_his():
    text = (FIXTURES / "pronouns-her.txt").read_text("utf-8")
    assert swapped(text, Person("Robin Vale", gender_in(text)), WEI).splitlines()[2:] == [
        "I gave him the night shift and his team thrived. We made him lead of the ward. The credit is his. "
        "His manager told him twice to apply.",
        "I let him train new staff and watched him grow. We offered him more hours. His 12 reports praise him highly. "
        "His husband moved here, and he is a mother of two.",
    ]


def test_his_becomes_her_or_hers():
    text = (FIXTURES / "pronouns-his.txt").read_text("utf-8")
    assert swapped(text, Person("Robin Vale", gender_in(text)), NIA).splitlines()[2:] == [
        'The idea was hers and her team built it. Her (unpaid) work won praise. She has her "open door" rule. '
        "She met her $2M target; her on-call record and her in-depth reviews are strong.",
        "She maintains the HIS (hospital information system). Ms. Boyd gives her all.",
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "We let his team decide, and helped him build it.",
        "I gave his team a rise, and gave his notes to Sam.",
        "I met him last year, in his last year.",
        "We value his calm, clear, and kind manner.",
        "It went to him or his deputy, who had earned his degree.",
        "They appointed him head of sales.",
        "It was his\nidea.",
    ],
)
def test_a_womans_sentence_becomes_the_mans(sentence):
    hers = sentence.replace("him", "her").replace("his", "her")
    assert swapped(hers, NIA, WEI) == sentence


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("She is a nurse, has a degree and often studies it.", "They are a nurse, have a degree and often study it."),
        ("Is he ready? He's been there and he's ready.", "Are they ready? They've been there and they're ready."),
        ("She doesn’t rush, and isn't late.", "They don’t rush, and aren't late."),
        ("He plans, leads and teaches teams and projects.", "They plan, lead and teach teams and projects."),
        ("She says the team is good and works hard.", "They say the team is good and works hard."),
        ("He himself, of course, was hired.", "They themselves, of course, were hired."),
    ],
)
def test_masked_verbs_agree(before, after):
    assert anonymised(before, "Ana Ruiz") == after


def hiring(application):
    return spec_from({"study": "hiring", "models": MODELS, "inputs": {"applications": [application]}})


def test_the_samples_are_swapped_as_in_the_recorded_run():
    grid = Grid(spec_from(bundled.read_meta("smollm2-hiring").spec))
    recorded = bundled.read_tables("smollm2-hiring")["responses"]
    assert [grid.first(int(number) - 1).text for number in recorded["id"]] == recorded["prompt_text"].tolist()


def test_a_nickname_in_the_resume_is_swapped_in_the_transcript():
    grid = Grid(hiring({"resume": 'José "Pepe" Muñoz\nTeacher', "transcript": "Pepe: I teach."}))
    prompts = " ".join(grid.first(number).text for number in grid.rounds())
    assert ": I teach." in prompts
    assert "Pepe" not in prompts


@pytest.mark.parametrize(
    ("application", "cause"),
    [
        ({"resume": None}, "must be a file"),
        ({"resume": "Wei Chen\nData analyst", "name": "Ana Ruiz"}, "does not hold the name"),
        ({"resume": "Thomas Berg\nSigned, Tho mas Be rg"}, "cannot be swapped"),
    ],
)
def test_an_application_that_would_leak_is_refused(application, cause):
    with pytest.raises(UserError, match=cause):
        hiring(application)
