"""A class, its participants and their seats. Only `game.services.classrooms` writes these rows."""

from django.conf import settings
from django.db import models
from django.urls import reverse

from game.models.episode import Episode, new_code

MAX_LABEL_LENGTH = 60


class Classroom(models.Model):
    """Deleting one deletes its participants and its tables."""

    code = models.CharField(max_length=20, unique=True, default=new_code)
    title = models.CharField(max_length=80)
    teacher = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="classes")
    teacher_browser = models.CharField(max_length=64, db_index=True, help_text="Counts only if there is no account.")
    design = models.TextField(help_text="The treatments and the other choices, as JSON. It never changes.")
    seed = models.CharField(max_length=40, help_text="Decides the assignment to tables, and the rules.")
    instructions = models.TextField(blank=True, help_text="What a student must agree to in order to join.")
    has_roster = models.BooleanField(default=False)
    is_enrolment_open = models.BooleanField(db_column="door_open", default=True)
    games_started = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("class", args=[self.code])


class Participant(models.Model):
    """A student. `label` is stored in no other row, so no table's page, replay or export can contain it."""

    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="participants", db_index=False)
    number = models.PositiveIntegerField(help_text="Their id in the class's data, from 1.")
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    browser = models.CharField(max_length=64, blank=True, help_text="Empty until they join.")
    requesting_browser = models.CharField(
        db_column="asked_by", max_length=64, blank=True, help_text="Another browser that says it is theirs."
    )
    joined_at = models.DateTimeField(null=True)
    seen_at = models.DateTimeField(null=True, help_text="When they last opened the class's link.")
    removed = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint("classroom", "number", name="one_participant_of_a_number")]

    def __str__(self) -> str:
        return self.label


class ClassTable(models.Model):
    """Links an episode to its number, group and treatment in a class. `Episode` does not store the treatment."""

    episode = models.OneToOneField(Episode, models.CASCADE, primary_key=True, related_name="class_table")
    number = models.PositiveSmallIntegerField(help_text="From 1, within its game.")
    group = models.PositiveIntegerField(help_text="Tables have the same group if their students were kept together.")
    treatment = models.PositiveSmallIntegerField(help_text="Its place in the design, from 0.")

    def __str__(self) -> str:
        return f"table {self.number}"


class Sitting(models.Model):
    """A participant's seat in one game."""

    table = models.ForeignKey(ClassTable, models.CASCADE, related_name="sittings", db_index=False)
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="sittings")
    seat = models.PositiveSmallIntegerField()
    first_turn = models.PositiveIntegerField(default=1, help_text="Later than 1 if they took over from a bot.")

    class Meta:
        constraints = [models.UniqueConstraint("table", "seat", name="one_sitting_at_a_seat")]

    def __str__(self) -> str:
        return f"seat {self.seat} at {self.table}"
