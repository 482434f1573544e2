from .answers import Answer as Answer
from .answers import Candidate as Candidate
from .answers import Reason as Reason
from .clustering import Grouping as Grouping
from .enrolment import Enrolment as Enrolment
from .identity import Identity as Identity
from .settings import Settings as Settings
from .verification import Verdict as Verdict
