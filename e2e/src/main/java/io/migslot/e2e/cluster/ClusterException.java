package io.migslot.e2e.cluster;

/** A failure of the local cluster, whose message is complete without a stack trace. */
public final class ClusterException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ClusterException(String message) {
    super(message);
  }

  ClusterException(String action, Exception cause) {
    super(action + ": " + cause, cause);
  }
}
