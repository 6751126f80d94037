package io.migslot.core.geometry;

import io.migslot.core.Names;
import java.util.Optional;
import java.util.regex.Pattern;

/** Translates between the driver's profile names and their form in labels and resource names. */
public final class ProfileName {
  /** Stands for a GPU used whole, with MIG off, wherever a profile is named. */
  public static final String WHOLE = "whole";

  private static final Pattern LABEL =
      Pattern.compile("([1-9][0-9]?g\\.[1-9][0-9]{0,3}gb)(?:\\.(me|me\\.all|gfx)|(-me))?");

  private ProfileName() {}

  /** {@code 1g.5gb.me} gives {@code 1g.5gb+me}; empty if the text is no profile. */
  public static Optional<String> fromLabel(String text) {
    var match = LABEL.matcher(text);
    if (!match.matches()) return Optional.empty();
    return Optional.of(match.group(2) == null ? text : match.group(1) + "+" + match.group(2));
  }

  public static String toLabel(String profile) {
    return profile.replace('+', '.');
  }

  /** The profile that a resource such as {@code nvidia.com/mig-3g.20gb} names. */
  public static Optional<String> fromResource(String resource) {
    return resource.startsWith(Names.MIG_RESOURCE_PREFIX)
        ? fromLabel(resource.substring(Names.MIG_RESOURCE_PREFIX.length()))
        : Optional.empty();
  }

  public static String toResource(String profile) {
    return Names.MIG_RESOURCE_PREFIX + toLabel(profile);
  }
}
