package io.migslot.placement.planner;

import io.migslot.core.geometry.Profile;
import io.migslot.core.geometry.Span;
import org.jspecify.annotations.Nullable;

/**
 * Something that is on a GPU, or is planned for it.
 *
 * @param uuid null until it is cut
 * @param resource for {@link State#OWN}, the name under which it was booked
 */
public record Tenant(
    String profile, Span span, State state, @Nullable String uuid, @Nullable String resource) {
  public enum State {
    /** Cut, with no holder: free space. */
    IDLE,
    /** Booked for the very pod being planned, by an earlier attempt to bind it. */
    OWN,
    HELD,
    /** Its pod has just ended, so it is likely to be free in a moment. */
    LEAVING,
    FOREIGN
  }

  public static Tenant planned(Assignment assignment) {
    return new Tenant(assignment.profile(), assignment.span(), State.HELD, null, null);
  }

  boolean is(Profile other, int start) {
    return profile.equals(other.name()) && span.start() == start;
  }
}
