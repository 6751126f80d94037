package io.migslot.placement.fabric;

import org.jspecify.annotations.Nullable;

/** The message is bounded, free of credentials, and fit to show in an Event. */
public final class FabricException extends RuntimeException {
  /** What the caller should do about it. */
  public enum Kind {
    /** The fabric would not open an edit, most likely for someone else's. Try again later. */
    BUSY,
    /** No usable answer. Try again later. */
    UNAVAILABLE,
    /** This device cannot go to this machine, and no edit of ours is open. Use another. */
    REFUSED
  }

  private final Kind kind;

  public FabricException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
