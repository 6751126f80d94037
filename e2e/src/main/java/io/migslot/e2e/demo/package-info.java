/** The narrated main job. */
@NullMarked
package io.migslot.e2e.demo;

import org.jspecify.annotations.NullMarked;
