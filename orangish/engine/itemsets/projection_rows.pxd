from orangish.engine.control cimport Control
from orangish.engine.itemsets.projection cimport Projection, Rows, Workspace


cdef int fill(Workspace *space, Projection *node, Rows source, Control control) except -1 nogil
