package io.migslot.core;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes text from users and devices safe to put in a message or a log line. */
public final class Text {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Text() {}

  /** One line of at most {@code limit} characters. */
  public static String line(@Nullable String text, int limit) {
    var whole = String.valueOf(text);
    var cut = whole.length() <= limit ? whole : whole.substring(0, limit - 3) + "...";
    return CONTROL.matcher(cut).replaceAll(" ");
  }

  public static String quoted(String text) {
    return '"' + line(text, 100) + '"';
  }
}
