/** The custom resources, from which the definitions in {@code manifests/crds} are generated. */
@NullMarked
package io.migslot.core.crd;

import org.jspecify.annotations.NullMarked;
