/** What the client of any fabric that speaks JSON over HTTP needs. */
@NullMarked
package io.migslot.placement.fabric.http;

import org.jspecify.annotations.NullMarked;
