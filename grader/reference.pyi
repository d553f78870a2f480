from reference import *
