from .choosing import choose as choose
from .comparison import Comparison as Comparison
from .comparison import Dataset as Dataset
from .comparison import compare as compare
from .diarisation import compare_diarisation as compare_diarisation
from .exporting import export as export
