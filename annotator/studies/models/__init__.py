from annotator.studies.models.faces import DrawnBox, FaceSearch, FoundBox
from annotator.studies.models.film import Audience, Film
from annotator.studies.models.label import Label, Scheme, Snapshot
from annotator.studies.models.member import Invitation, Member
from annotator.studies.models.study import Study
from annotator.studies.models.upload import Upload
from annotator.studies.models.video import Chapter, Chunk, Column, Video

__all__ = [
    "Audience",
    "Chapter",
    "Chunk",
    "Column",
    "DrawnBox",
    "FaceSearch",
    "Film",
    "FoundBox",
    "Invitation",
    "Label",
    "Member",
    "Scheme",
    "Snapshot",
    "Study",
    "Upload",
    "Video",
]
