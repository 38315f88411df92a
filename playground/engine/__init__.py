"""The mathematics, on NumPy and SciPy alone. Every name imported here is public.

>>> model = SVM(kernel="linear").fit([[0, 0], [1, 1]], ["a", "b"])
>>> model.predict([[2, 2]]).tolist()
['b']
"""

from playground.engine.base import Algorithm as Algorithm
from playground.engine.base import Task as Task
from playground.engine.bayes import *
from playground.engine.clustering import *
from playground.engine.density import *
from playground.engine.ensembles import *
from playground.engine.errors import InputError as InputError
from playground.engine.evaluation import *
from playground.engine.linear import *
from playground.engine.neighbors import *
from playground.engine.neural import *
from playground.engine.projection import *
from playground.engine.regression import *
from playground.engine.rules import *
from playground.engine.settings import setting as setting
from playground.engine.trees import *
