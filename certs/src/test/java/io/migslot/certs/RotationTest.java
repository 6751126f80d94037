package io.migslot.certs;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.certs.Rotation.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RotationTest {
  private static final List<String> HOSTS = List.of("hook.ns.svc");
  private static final Instant T0 = Instant.parse("2030-01-01T00:00:00Z");
  private static final Duration LIFE = Duration.ofDays(90);
  private static final Duration OVERLAP = Duration.ofMinutes(5);
  private static final Instant DUE = T0.plus(Duration.ofDays(60));
  private static final ServingPair OLD = ServingPair.selfIssued(HOSTS, T0, LIFE);
  private static final ServingPair NEW = ServingPair.selfIssued(HOSTS, DUE, LIFE);
  private static final Stored EMPTY = new Stored(null, null, null);
  private static final Step REST = new Step.Rest();

  private final Rotation rotation = new Rotation(HOSTS, OVERLAP);

  @Test
  void renewsAtTwoThirdsOfTheLife() {
    turns(new Stored(OLD, null, T0), trusting(OLD), DUE, new Step.Issue(OLD));
  }

  @Test
  void publishesBothAuthoritiesAndOnlyThenStartsTheWait() {
    var stored = new Stored(OLD, NEW, null);

    assertThat(rotation.step(stored, trusting(OLD), OLD, DUE)).isEqualTo(publish(OLD, NEW));
    assertThat(rotation.step(stored, trusting(OLD, NEW), OLD, DUE)).isEqualTo(store(OLD, NEW, DUE));
    assertThat(rotation.toServe(stored, trusting(OLD, NEW), DUE)).contains(OLD);
  }

  @Test
  void switchesAfterTheOverlap() {
    var end = DUE.plus(OVERLAP);
    turns(new Stored(OLD, NEW, DUE), trusting(OLD, NEW), end, store(NEW, null, end));
  }

  @Test
  void withdrawsTheOldAuthorityAfterASecondOverlap() {
    turns(new Stored(NEW, null, DUE), trusting(OLD, NEW), DUE.plus(OVERLAP), publish(NEW));
  }

  @Test
  void waitsOnlyBrieflyWhenThereIsNothingToServe() {
    var end = DUE.plus(Rotation.FIRST_WAIT);
    turns(new Stored(null, NEW, DUE), trusting(NEW), end, store(NEW, null, end));
  }

  @Test
  void anExpiredPairIsNeitherServedNorWaitedOn() {
    var expiry = T0.plus(LIFE);
    var stored = new Stored(OLD, NEW, expiry.minusSeconds(10));

    turns(stored, trusting(OLD, NEW), expiry, store(NEW, null, expiry));
    assertThat(rotation.toServe(stored, trusting(OLD), expiry.minusMillis(1))).contains(OLD);
    assertThat(rotation.toServe(stored, trusting(OLD), expiry)).isEmpty();
  }

  @Test
  void aBundleRemovedDuringTheWaitIsRepairedAndTheWaitStartsAgain() {
    var stored = new Stored(OLD, NEW, DUE);
    var late = DUE.plus(OVERLAP);

    assertThat(rotation.step(stored, trusting(), OLD, late)).isEqualTo(publish(OLD));
    assertThat(rotation.step(stored, trusting(OLD), OLD, late)).isEqualTo(store(OLD, NEW, null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "nonsense", "-----BEGIN CERTIFICATE-----\nAAAA"})
  void everyWebhookMustTrustAPairBeforeItIsServed(String second) {
    var stored = new Stored(OLD, null, T0);
    var bundles = Bundles.read(List.of(pem(OLD), second));

    assertThat(rotation.toServe(stored, bundles, T0)).isEmpty();
    assertThat(rotation.step(stored, bundles, null, T0)).isEqualTo(publish(OLD));
  }

  @ParameterizedTest
  @ValueSource(strings = {"tls.crt", "tls.key"})
  void aDamagedPairIsPutBackFromMemoryAndThenReplaced(String key) {
    var data = new HashMap<>(new Stored(OLD, null, T0).data());
    data.put(key, data.get(key).substring(0, 100));

    assertThat(rotation.step(Stored.read(data), trusting(OLD), OLD, T0))
        .isEqualTo(new Step.Issue(OLD));
  }

  @Test
  void aNewReplicaThatFindsAnEmptySecretKeepsTheOthersAuthority() {
    var begun = new Stored(null, NEW, null);

    assertThat(rotation.step(EMPTY, trusting(OLD), null, DUE)).isEqualTo(new Step.Issue(null));
    assertThat(rotation.step(begun, trusting(OLD), null, DUE)).isEqualTo(publish(OLD, NEW));
    assertThat(rotation.step(begun, trusting(OLD), OLD, DUE)).isEqualTo(store(OLD, NEW, null));
  }

  @Test
  void aPairForAnotherServiceOrWithTheWrongAuthorityIsReplaced() {
    var own = OLD.pem();
    var misnamed = ServingPair.selfIssued(List.of("other.ns.svc"), T0, LIFE);
    var unsigned = ServingPair.parse(own.certificatePem() + pem(misnamed), own.privateKeyPem());

    for (var pair : List.of(misnamed, unsigned)) {
      assertThat(rotation.step(new Stored(pair, null, T0), trusting(pair), null, T0))
          .isEqualTo(new Step.Issue(null));
    }
  }

  @Test
  void aTimeFromAClockFarAheadDoesNotHoldTheRotationUp() {
    var limit = DUE.plus(CertificateAuthority.CLOCK_SKEW);
    var both = trusting(OLD, NEW);

    assertThat(rotation.step(new Stored(OLD, NEW, limit), both, OLD, DUE)).isEqualTo(REST);
    assertThat(rotation.step(new Stored(OLD, NEW, limit.plusMillis(1)), both, OLD, DUE))
        .isEqualTo(store(OLD, NEW, DUE));
  }

  /** Each step is taken by a replica that has just started, as after a crash. */
  @Test
  void aRotationNeedsNoMemoryAndAlwaysHasATrustedPair() {
    var stored = new Stored(OLD, null, T0);
    var bundles = trusting(OLD);
    var now = DUE;
    for (int pass = 0; pass < 20; pass++, now = now.plusSeconds(60)) {
      switch (rotation.step(Stored.read(stored.data()), bundles, null, now)) {
        case Step.Issue(var current) -> stored = new Stored(current, NEW, null);
        case Step.Store(var state) -> stored = state;
        case Step.Publish(var bundle) -> bundles = Bundles.read(List.of(bundle));
        case Step.Rest() -> {}
      }
      assertThat(rotation.toServe(stored, bundles, now)).isPresent();
    }

    assertThat(bundles).isEqualTo(trusting(NEW));
    assertThat(rotation.step(stored, bundles, NEW, now)).isEqualTo(REST);
  }

  /** Nothing happens until the limit, and the step happens at it. */
  private void turns(Stored stored, Bundles bundles, Instant limit, Step step) {
    assertThat(rotation.step(stored, bundles, null, limit.minusMillis(1))).isEqualTo(REST);
    assertThat(rotation.step(stored, bundles, null, limit)).isEqualTo(step);
  }

  private static Step store(ServingPair current, ServingPair next, Instant since) {
    return new Step.Store(new Stored(current, next, since));
  }

  private static Step publish(ServingPair... pairs) {
    return new Step.Publish(pem(pairs));
  }

  private static Bundles trusting(ServingPair... pairs) {
    return Bundles.read(List.of(pem(pairs)));
  }

  private static String pem(ServingPair... pairs) {
    return Arrays.stream(pairs)
        .map(pair -> Pem.write(pair.authority()))
        .collect(Collectors.joining());
  }
}
