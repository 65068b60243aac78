from annotator.studies.models.member import Invitation, Member
from annotator.studies.models.study import Study
from annotator.studies.models.upload import Upload
from annotator.studies.models.video import Chunk, Video

__all__ = ["Chunk", "Invitation", "Member", "Study", "Upload", "Video"]
