package io.migslot.executor.delivery;

import java.util.Locale;

/** The values of {@code migslot.delivery}. */
public enum Strategy {
  AUTO,
  ENVVAR,
  VOLUME_MOUNTS,
  CDI;

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
