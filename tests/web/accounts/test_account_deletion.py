import pytest

from game.common.structs import to_json
from game.engines.core.prompt import append_strategy
from game.models import Call as CallRow
from game.models import Classroom, LanguageModel, Seat, User
from game.research.llm.call import ModelCall
from game.services.tables.refereeing import moderation
from game.services.tables.request_identity import RequestIdentity, hash_token
from game.services.tables.seating import creation
from game.web.accounts import views
from tests.factories import create_client, create_table, get_page_text
from tests.site import PASSWORD

pytestmark = pytest.mark.django_db

STRATEGY = 'Always "xyzzy".\nThen guess é.'


@pytest.fixture
def user():
    return User.objects.create_user("ada", password=PASSWORD)


def test_the_page_lists_the_classes_that_will_be_deleted_with_their_zips(user):
    client = create_client("ada", user)
    assert "deletes your class" not in get_page_text(client.get("/account/delete/"))
    revision = creation.find_preset("strips").revision
    form = {"title": "Incentives", "games": 1, "rotate": "no", "regroup": "yes", "bot": "postdoc"}
    client.post("/classes/", form | {"t1-revision": revision.pk})
    Classroom.objects.update(games_started=1)
    classroom = Classroom.objects.get()
    page = client.get("/account/delete/")
    assert "This also deletes your class" in get_page_text(page)
    assert "Your games stay" not in get_page_text(page)
    assert f'href="/c/{classroom.code}/data.zip"' in page.text
    assert client.get(f"/c/{classroom.code}/data.zip").content.startswith(b"PK")
    client.post("/account/delete/", {"password": PASSWORD})
    assert not Classroom.objects.exists()


@pytest.mark.parametrize("is_finished", [False, True])
def test_policy_text_is_erased_from_seats_and_model_calls(user, is_finished):
    model = LanguageModel.objects.create(name="tiny", provider="openai", model="tiny", daily_calls=9)
    user.policies.create(name="mine", model=model, strategy=STRATEGY)
    code = create_table("policy:mine", host=RequestIdentity(user_id=user.pk))
    call = ModelCall(system=append_strategy("The rules.", STRATEGY), sent=[])
    CallRow.objects.create(episode=Seat.objects.get(kind="model").episode, turn=1, seat=0, data=to_json(call))
    if is_finished:
        moderation.stop_table(code)
    assert "xyzzy" in create_client("cat").get(f"/t/{code}/calls/").text
    create_client("ada", user).post("/account/delete/", {"password": PASSWORD})
    page = get_page_text(create_client("cat").get(f"/t/{code}/calls/"))
    assert ("The rules." in page, "xyzzy" in page) == (True, False)
    assert not Seat.objects.exclude(strategy="").exists()


@pytest.mark.django_db(transaction=True)  # Foreign keys are checked at commit.
@pytest.mark.parametrize(
    ("path", "data", "owner", "attribute"),
    [
        ("/play/", {}, creation, "create_table"),
        ("/account/", {"name": "laptop"}, views, "generate_token"),
        (
            "/account/password/",
            {"old_password": PASSWORD, "new_password1": PASSWORD, "new_password2": PASSWORD},
            views.ChangePasswordView,
            "get_form_class",
        ),
        ("/api/v1/rated/", {"agent": "robot"}, creation, "find_preset"),
    ],
)
def test_a_post_that_overlaps_the_deletion_is_refused(user, monkeypatch, path, data, owner, attribute):
    """The account is deleted when the view calls `attribute`, which is after authentication."""
    user.tokens.create(name="tests", digest=hash_token("token"))
    original = getattr(owner, attribute)

    def delete_user_then_call(*args, **kwargs):
        User.objects.filter(pk=user.pk).delete()
        return original(*args, **kwargs)

    monkeypatch.setattr(owner, attribute, delete_user_then_call)
    if path.startswith("/api/"):
        response = create_client("ada").post(path, data, "application/json", headers={"Authorization": "Token token"})
    else:
        response = create_client("ada", user).post(path, data)
    assert (response.status_code, "has just been deleted" in response.text) == (403, True)
    assert not User.objects.exists()
