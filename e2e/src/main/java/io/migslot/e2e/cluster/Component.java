package io.migslot.e2e.cluster;

import java.util.Arrays;
import java.util.Locale;

/** A process that can be killed, paused and started again while the rest runs on. */
public enum Component {
  WEBHOOK,
  PLACEMENT,
  NODE_EXECUTOR,
  KUBELET;

  /** Takes a {@link #label()}. */
  public static Component parse(String label) {
    var labels = Arrays.stream(values()).map(Component::label).toList();
    if (!labels.contains(label)) {
      throw new IllegalArgumentException("no component '" + label + "'; use one of " + labels);
    }
    return values()[labels.indexOf(label)];
  }

  /** The name on the command line, and of the module, such as {@code node-executor}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public boolean perNode() {
    return this == NODE_EXECUTOR || this == KUBELET;
  }
}
