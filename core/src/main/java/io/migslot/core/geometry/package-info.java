/** MIG profiles, their legal offsets, and what fits beside what. */
@NullMarked
package io.migslot.core.geometry;

import org.jspecify.annotations.NullMarked;
