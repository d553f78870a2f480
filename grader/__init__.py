"""An autograder and challenge platform for machine-learning courses. These names are the public API."""

from .challenge import Bound, Challenge
from .dataset import Dataset
from .exhibits import Bars, Exhibit, Figure, Table
from .files import File
from .hooks import Delivery, Executor, Export, Exporter, Found, HandIn, Source, hookimpl
from .people import Member, TeamDetails
from .problems import GraderError, Problem, Refusal
from .results import Results, TeamResult
from .schema import Layout, Schema
from .scoring.metric import Metric
from .seeds import Seeds
from . import metrics
