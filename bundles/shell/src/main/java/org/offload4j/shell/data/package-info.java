/** Numbers and arrays, as text and as NumPy files. */
@NullMarked
package org.offload4j.shell.data;

import org.jspecify.annotations.NullMarked;
