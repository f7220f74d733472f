"""Simulated users of a real site, all from one IP address. The tests and the benchmarks share them."""

import re


class HttpUser:
    """A browser without scripts: it keeps its cookies, and sends the forms that a page would."""

    def __init__(self, site, name, device=""):
        self.site, self.name = site, name
        token = re.sub(r"\W", "", name + device).ljust(32, "x")
        self.headers = {"Cookie": f"eleusis_browser={token}; csrftoken={token}", "X-CSRFToken": token}

    def get(self, path):
        response = self.site.http.get(path, headers=self.headers, follow_redirects=False)
        return self.get(response.headers["Location"]) if response.is_redirect else response

    def post(self, path, **fields):
        return self.site.http.post(path, data=fields, headers=self.headers)

    def submit_user_form(self, path, **fields):
        response = self.post(path, **fields)
        assert response.status_code in (204, 302), response.text
        return response


def create_classroom(teacher, **changes):
    """Submit the default class form with `changes` applied. Return the students' link."""
    form = teacher.get("/classes/").text
    first, second = re.findall(r'<option value="(\d+)" selected>', form)
    fields = {"title": "Incentives", "games": 2, "rotate": "no", "regroup": "yes", "bot": "postdoc", "late_seats": "on"}
    fields |= {"t1-revision": first, "t2-revision": second}
    return teacher.submit_user_form("/classes/", **fields | changes).headers["Location"].removesuffix("teach/")
