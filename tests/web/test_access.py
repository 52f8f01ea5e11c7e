import logging
import re
from datetime import timedelta

import pytest
from sqlalchemy import update

from anxdb.db.tables.base import now
from anxdb.db.tables.console import Link, SignIn, SignInAttempt

PASSWORD = "a long password"
ANSWERS = {f"answer-Q{number}": "3" for number in range(1, 6)}


@pytest.fixture
def link(seated, do_turn):
    """The path by which P01 answers for her speech, which is activity 1."""
    do_turn("2-1")
    seated.send("/activities/1/link")
    return re.search(r"/answer/\w+", seated.get("/activities/1/link").text)[0]


def backdate(study, column, **how_long):
    with study.write() as db:
        db.execute(update(column.class_).values({column: now() - timedelta(**how_long)}))


@pytest.mark.parametrize("holds_a_link", [False, True])
def test_no_route_gives_data_or_saves_without_signing_in(visit, study, seated, link, record, holds_a_link):
    visitor = visit(study, staff=False, app=seated.application)
    if holds_a_link:
        assert "extreme nervousness" in visitor.get(link).text
    before, public = record("select count(*) from audit_events"), set()
    for rule in visitor.application.url_map.iter_rules():
        path = re.sub(r"<.+?>", "1", rule.rule)
        for method in rule.methods & {"GET", "POST"}:
            fields = {"csrf_token": visitor.csrf_token(), "code": "Dee", "consent": "on", "reason": "x"}
            response = visitor.open(path, method=method, data=fields)
            assert not re.search(r"\b(P01|P02|P03|S001|unitA|ra1)\b", response.text), path
            if not (response.status_code == 303 and response.location.startswith("/sign-in")):
                public.add(rule.rule)
    assert public == {
        "/sign-in",
        "/signed-in",
        "/setup/<token>",
        "/answer/<token>",
        "/thanks",
        "/static/<path:filename>",
    }
    assert record("select count(*) from audit_events") == before


def test_a_link_shows_five_questions_and_names_nobody(visit, study, link):
    page = visit(study, staff=False).get(link).text
    assert page.count("<fieldset") == 5
    assert not re.search(r"P01|S001|speech|<a |<nav", page)


def test_a_link_works_once(visit, study, link, record):
    tablet = visit(study, staff=False)
    tablet.send(link, **ANSWERS)
    tablet.send(link, 410, **ANSWERS | {"answer-Q1": "5"})
    assert tablet.get(link).status_code == 410
    assert record("select value from answers") == [(3,)] * 5
    assert record("select distinct actor from audit_events where table_name = 'answers'") == [
        ("participant",)
    ]


@pytest.mark.parametrize("wrong", ["", "9", "three"])
def test_a_link_survives_a_missing_answer_and_keeps_the_rest(visit, study, link, record, wrong):
    page = visit(study, staff=False).send(link, 422, **ANSWERS | {"answer-Q4": wrong}).text
    assert page.count("checked") == 4
    assert "P01" not in page
    assert record("select count(*) from links") == [(1,)]


def test_a_link_expires(visit, study, link):
    backdate(study, Link.expires_at, seconds=1)
    visit(study, staff=False).send(link, 410, **ANSWERS)


def test_a_link_dies_once_staff_have_typed_the_answers(visit, study, seated, link):
    seated.send("/activities/1/answers", **ANSWERS)
    assert visit(study, staff=False).get(link).status_code == 410


def test_asking_for_a_link_twice_gives_the_same_one(seated, link):
    assert seated.send("/activities/1/link", device="this").location == link


def test_opening_a_link_signs_staff_out_even_if_the_old_cookie_comes_back(seated, link):
    name = seated.application.config["SESSION_COOKIE_NAME"]
    cookie = seated.get_cookie(name).value
    seated.get(link)
    assert seated.send("/sign-in", name="ra1", password=PASSWORD).location == "/sessions/1"
    seated.set_cookie(name, cookie)
    assert seated.get("/sessions/1").status_code == 303


def test_only_the_printed_link_makes_the_first_account_and_only_once(visit, study, record):
    visitor = visit(study, staff=False)
    setup = f"/setup/{visitor.application.config['SETUP_TOKEN']}"
    fields = {"name": "Ra1", "password": PASSWORD, "password_again": PASSWORD}
    assert setup not in visitor.get("/sign-in").text
    visitor.send("/setup/guess", 410, **fields)
    visitor.send(setup, 422, **fields | {"password_again": "another password"})
    visitor.send(setup, **fields)
    assert visitor.get("/").status_code == 200
    visitor.send(setup, 410, **fields | {"name": "second"})
    [(name, stored)] = record("select name, password_hash from accounts")
    assert (name, stored.split(":")[0]) == ("ra1", "scrypt")


def test_five_wrong_passwords_pause_the_name_for_a_while(visit, study, staff):
    visitor = visit(study, staff=False)
    for _ in range(5):
        visitor.send("/sign-in", 422, name="ra1", password="not the password")
    visit(study, staff=False).send("/sign-in", 429, name="RA1", password=PASSWORD)
    assert staff.get("/").status_code == 200
    backdate(study, SignInAttempt.tried_at, minutes=16)
    visitor.send("/sign-in", name="ra1", password=PASSWORD)


def test_one_address_cannot_try_name_after_name(staff, monkeypatch):
    monkeypatch.setattr("anxdb.admin.accounts.ATTEMPTS_PER_ADDRESS", 2)
    for name, status in (("one", 422), ("two", 422), ("three", 429)):
        staff.send("/sign-in", status, name=name, password=PASSWORD)


def test_a_sign_in_expires(study, staff):
    backdate(study, SignIn.expires_at, seconds=1)
    assert staff.get("/").status_code == 303


@pytest.mark.parametrize("elsewhere", ["//example.invalid", "/\\example.invalid", "https://example.invalid"])
def test_signing_in_never_leads_off_the_console(staff, elsewhere):
    assert staff.send(f"/sign-in?next={elsewhere}", name="ra1", password=PASSWORD).location == "/"


def test_a_form_without_its_csrf_token_saves_nothing(staff, record):
    assert staff.post("/sessions").status_code == 400
    assert record("select count(*) from sessions") == [(0,)]


@pytest.mark.parametrize(
    ("host", "status"), [("example.invalid", 400), ("[::1]:8000", 200), ("LOCALHOST", 200)]
)
def test_the_host_is_checked(staff, host, status):
    assert staff.get("/sign-in", headers={"Host": host}).status_code == status


def test_pages_are_not_cached_and_allow_no_inline_or_outside_code(seated):
    headers = seated.get("/sessions/1").headers
    assert headers["Cache-Control"] == "no-store"
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]


def test_a_crash_logs_neither_the_token_nor_a_code(visit, study, link, monkeypatch, caplog):
    def crash(_, activity):
        raise RuntimeError(activity.participant.code)

    monkeypatch.setattr("anxdb.web.views.answers.form_for", crash)
    tablet = visit(study, staff=False)
    tablet.application.testing = False
    with caplog.at_level(logging.INFO):
        assert tablet.get(link).status_code == 500
    assert "RuntimeError in GET /answer/<token>" in caplog.text
    assert link not in caplog.text
    assert "P01" not in caplog.text


def test_accounts_and_links_are_hidden_from_sql(run, study, link):
    for table in ("accounts", "sign_ins", "sign_in_attempts", "links"):
        assert "There is no relation" in run(study, "sql", f"from record.{table}", status=1).output


def test_withdrawal_takes_links_and_presses_with_it(run, study, seated, link, record):
    run(study, "withdraw", "P01", "--yes")
    assert record("select count(*) from links union all select count(*) from presses") == [(0,), (0,)]
    assert "P01" not in seated.get("/sessions/1").text
