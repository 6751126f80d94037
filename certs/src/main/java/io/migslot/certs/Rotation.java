package io.migslot.certs;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides the next write of a rotation: store a new pair, publish its authority beside the old one,
 * wait, switch, wait, withdraw the old authority. Pure. Each step follows from what is stored and
 * published, so any replica can take it, and a crash loses nothing.
 *
 * @param overlap the length of each wait: for API servers to see the bundle, then for replicas to
 *     see the switch
 */
public record Rotation(List<String> hosts, Duration overlap) {
  /** With nothing to serve meanwhile, waiting is an outage. */
  static final Duration FIRST_WAIT = Duration.ofSeconds(1);

  /** At most one write, which must be conditional on the version that was read. */
  public sealed interface Step {
    /** Store a new pair as the next one, beside this one. */
    record Issue(@Nullable ServingPair current) implements Step {}

    record Store(Stored state) implements Step {}

    /** Give every webhook this PEM as its bundle. */
    record Publish(String bundle) implements Step {}

    record Rest() implements Step {}
  }

  public Rotation {
    hosts = List.copyOf(hosts);
  }

  /** The pair to switch to, if it is fit and the API server would take it. */
  public Optional<ServingPair> toServe(Stored stored, Bundles bundles, Instant now) {
    return Optional.ofNullable(fit(stored.current(), now)).filter(bundles::trust);
  }

  /**
   * Read the bundles before the Secret. The other way round, an authority that another replica has
   * just added would look like one to withdraw.
   *
   * @param serving what this replica serves, which stands in for a lost current pair
   */
  public Step step(Stored stored, Bundles bundles, @Nullable ServingPair serving, Instant now) {
    var kept = fit(stored.current(), now);
    var current = kept != null ? kept : fit(serving, now);
    var next = fit(stored.next(), now);
    // Admissions are failing, so this comes before anything that needs the Secret to be writable.
    if (current != null && !bundles.trust(current)) return new Step.Publish(bundles.plus(current));
    if (next != null) {
      if (kept == null && current != null)
        return new Step.Store(new Stored(current, next, stored.since()));
      return introduce(new Stored(current, next, stored.since()), next, bundles, now);
    }
    if (kept == null || !now.isBefore(renewal(kept))) return new Step.Issue(current);
    if (bundles.trustOnly(kept)) return new Step.Rest();
    var withdraw = new Step.Publish(Pem.write(kept.authority()));
    return after(overlap, new Stored(kept, null, stored.since()), now, withdraw);
  }

  private Step introduce(Stored stored, ServingPair next, Bundles bundles, Instant now) {
    if (!bundles.trust(next)) {
      // If the authority was there and has been removed, the wait starts again.
      return stored.since() == null
          ? new Step.Publish(bundles.plus(next))
          : new Step.Store(new Stored(stored.current(), next, null));
    }
    var wait = stored.current() == null ? FIRST_WAIT : overlap;
    return after(wait, stored, now, new Step.Store(new Stored(next, null, now)));
  }

  private static Step after(Duration wait, Stored stored, Instant now, Step then) {
    var since = stored.since();
    // A time far ahead came from a wrong clock, and would hold the rotation up until then.
    if (since == null || since.isAfter(now.plus(CertificateAuthority.CLOCK_SKEW)))
      return new Step.Store(new Stored(stored.current(), stored.next(), now));
    return now.isBefore(since.plus(wait)) ? new Step.Rest() : then;
  }

  private @Nullable ServingPair fit(@Nullable ServingPair pair, Instant now) {
    return pair != null && pair.validAt(now) && pair.proves(hosts) ? pair : null;
  }

  private static Instant renewal(ServingPair pair) {
    var issued = pair.start().plus(CertificateAuthority.CLOCK_SKEW);
    return pair.expiry().minus(Duration.between(issued, pair.expiry()).dividedBy(3));
  }
}
