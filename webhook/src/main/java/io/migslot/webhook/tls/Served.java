package io.migslot.webhook.tls;

import io.migslot.certs.ServingPair;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleRegistry;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;

/** The pair that new connections get. A switch leaves open connections alone. */
final class Served {
  /** The value of {@code server.ssl.bundle}. */
  static final String BUNDLE = "webhook";

  private static final Logger LOG = LoggerFactory.getLogger(Served.class);

  private final SslBundleRegistry registry;
  private final InstantSource clock;
  private volatile @Nullable ServingPair pair;

  /** Tomcat will not start without a certificate, so it first gets one that nobody trusts. */
  Served(SslBundleRegistry registry, InstantSource clock) {
    this.registry = registry;
    this.clock = clock;
    var none =
        ServingPair.selfIssued(List.of("not-ready.invalid"), clock.instant(), Duration.ofDays(1));
    registry.registerBundle(BUNDLE, bundle(none));
  }

  void switchTo(ServingPair next) {
    if (Objects.equals(next, pair)) return;
    registry.updateBundle(BUNDLE, bundle(next));
    pair = next;
    LOG.info("serving {}", next);
  }

  @Nullable ServingPair pair() {
    return pair;
  }

  boolean ready() {
    var now = pair;
    return now != null && now.validAt(clock.instant());
  }

  /** Zero while there is none, so that an alert on expiry covers that too. */
  long expirySeconds() {
    var now = pair;
    return now == null ? 0 : now.expiry().getEpochSecond();
  }

  private static SslBundle bundle(ServingPair pair) {
    return SslBundle.of(new PemSslStoreBundle(PemSslStore.of(pair.chain(), pair.key()), null));
  }
}
