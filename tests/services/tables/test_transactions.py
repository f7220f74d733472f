from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, OperationalError, connection, connections

from game.models import Classroom, User
from game.research.llm.call import ModelCall
from game.server import host_faults
from game.services.classrooms import enrolment
from game.services.tables.refereeing import faults, model_health, referee, submissions
from game.services.tables.storage.transactions import write_lock, write_transaction
from tests.factories import ADA, create_table

pytestmark = pytest.mark.django_db(transaction=True)
sqlite_only = pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has a writer queue.")


def add_user():
    try:
        with write_transaction():
            User.objects.create(username="ada")
    finally:
        connection.close()


def test_a_writer_that_failed_saves_nothing_and_releases_the_lock():
    @write_transaction()
    def add_duplicate_users():
        User.objects.create(username="ben")
        User.objects.create(username="ben")

    with pytest.raises(IntegrityError):
        add_duplicate_users()
    with ThreadPoolExecutor(1) as executor:
        executor.submit(add_user).result(10)
    assert [user.username for user in User.objects.all()] == ["ada"]


@sqlite_only
def test_a_writer_waits_in_the_queue_no_longer_than_it_would_for_the_database(monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.01)
    with write_lock, ThreadPoolExecutor(1) as executor, pytest.raises(OperationalError) as raised:
        executor.submit(add_user).result()
    assert host_faults.get_fault_cause(raised.value) == "another program has locked the database"


@sqlite_only
@pytest.mark.parametrize(
    "write",
    [
        pytest.param(lambda code: submissions.save_unsent_form(code, ADA, 1, {}), id="save_entered"),
        pytest.param(lambda code: referee.acquire_lease([code], "referee"), id="lease"),
        pytest.param(lambda code: faults.mark_table_failed(code, ValueError()), id="set_aside"),
        pytest.param(lambda code: model_health.record_call(1, ModelCall(system="", sent=[])), id="record_call"),
        pytest.param(lambda code: enrolment.record_visit(Classroom(pk=1), ADA), id="check_in"),
    ],
)
def test_a_write_during_play_waits_in_the_queue(write, monkeypatch):
    code = create_table(ADA)
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.01)
    with ThreadPoolExecutor(1) as executor:
        with write_lock, pytest.raises(OperationalError, match="locked"):
            executor.submit(write, code).result()
        executor.submit(write, code).result()
        executor.submit(connections.close_all)
