"""Running a class: its design, enrolment, seat assignment and results."""
