"""All that one learner, or their group, has uploaded."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lessonrun.course.people.learner import Learner
from lessonrun.grading.intake.file_names import copy_number
from lessonrun.grading.intake.lms_names import LmsName
from lessonrun.grading.intake.uploads import Upload


@dataclass
class LearnerFiles:
    learner: Learner
    uploads: list[Upload] = field(default_factory=list)
    named: Mapping[str, LmsName] = field(default_factory=dict)
    """What an LMS has put in each top-level file or folder name."""
    teammates: list[Learner] = field(default_factory=list)
    is_held: bool = False
    """This is no learner, but files that wait for a person to say whose they are."""
    may_own_held: bool = False
    queries: list[str] = field(default_factory=list)

    def lms_name(self, upload: Upload) -> LmsName | None:
        return self.named.get(upload.parts[0])

    def recency(self, upload: Upload) -> tuple[int, int]:
        """Return the Canvas attachment number and copy number in a name. Higher is newer."""
        name = self.lms_name(upload)
        return name.attachment if name else 0, copy_number(upload.parts[-1])

    def is_from_the_same_sender(self, one: Upload, other: Upload) -> bool:
        """Whether two files go together. In a group, each member's folder is a whole submission."""
        are_in_folders = len(one.parts) > 1 and len(other.parts) > 1
        return not (self.teammates and are_in_folders) or one.parts[0] == other.parts[0]
