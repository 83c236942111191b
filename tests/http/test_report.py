from tests.support.http_service import served


def test_the_report_takes_a_token_as_a_password_and_is_sent_with_its_own_policy(log):
    for name in ("first-run", "second-run"):
        log.run(name).answer(f"Hello from the {name}.")
    with served(log) as api:
        login = ("anyone", api.auditor.token)
        page = api.stranger.get("/report?run=second-run", auth=login)
        statuses = [
            api.stranger.get(f"/report?{q}", auth=login).status_code for q in ("from=x", "run=x", "page=9")
        ]
        assert api.stranger.get("/report", auth=("anyone", api.writer.token)).status_code == 403
    assert page.status_code == 200 and "second-run" in page.text and "first-run" not in page.text
    assert "script-src 'sha256-" in page.headers["Content-Security-Policy"]
    assert page.headers["Cache-Control"] == "no-store" and statuses == [400, 404, 404]
