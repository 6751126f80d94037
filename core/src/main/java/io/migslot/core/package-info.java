/** What two or more modules share. */
@NullMarked
package io.migslot.core;

import org.jspecify.annotations.NullMarked;
