from .comparison import Comparison as Comparison
from .comparison import Dataset as Dataset
from .comparison import compare as compare
from .exporting import export as export
from .models import choose as choose
