package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import org.jspecify.annotations.Nullable;

/** Every exception is made here, so that each message is one line of bounded length. */
final class Failures {
  private static final int MAX_MESSAGE = 500;

  private Failures() {}

  static FabricException unavailable(String message) {
    return of(Kind.UNAVAILABLE, message);
  }

  static FabricException of(Kind kind, String message) {
    return of(kind, message, null);
  }

  static FabricException of(Kind kind, String message, @Nullable Throwable cause) {
    return new FabricException(kind, line("Liqid: " + message, MAX_MESSAGE), cause);
  }

  static String line(String text, int max) {
    var cut = text.length() <= max ? text : text.substring(0, max - 3) + "...";
    return cut.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", " ");
  }
}
