"""What the analyst and the coder answer with."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from ..scan import mask
from .fields import Line, Paragraph

WholeCode = Annotated[str, AfterValidator(mask)]  # never clipped: half an edit would make a wrong patch
_FIXES = "Ids of the findings that it fixes, such as F1; empty for an issue"


class Breakdown(BaseModel):
    summary: Paragraph = Field("", description="What is asked for and why, in a sentence or two")
    requirements: list[Paragraph]
    acceptance_criteria: list[Paragraph]
    open_questions: list[Paragraph] = []
    files: list[Line] = Field([], description="Existing files that the work will most likely change")


class Edit(BaseModel):
    path: Line
    search: WholeCode = Field(description="Consecutive lines that occur once in the file, copied exactly")
    replace: WholeCode = Field(description="What takes their place")
    fixes: Line = Field("", description=_FIXES)


class NewFile(BaseModel):
    path: Line
    content: WholeCode
    fixes: Line = Field("", description=_FIXES)


class Draft(BaseModel):
    explanation: Paragraph = Field("", description="What you changed and why, and anything that you left undone")
    edits: list[Edit] = Field([], description="Applied in order")
    new_files: list[NewFile] = []
