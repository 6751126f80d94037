package io.migslot.webhook.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.migslot.certs.Bundles;
import io.migslot.certs.Rotation;
import io.migslot.certs.Rotation.Step;
import io.migslot.certs.ServingPair;
import io.migslot.certs.Stored;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out a {@link Rotation}. Every write is an update of the version that the pass read. */
final class SelfIssuer {
  private static final Logger LOG = LoggerFactory.getLogger(SelfIssuer.class);

  private final KubernetesClient client;
  private final TlsSettings settings;
  private final Served served;
  private final InstantSource clock;
  private final Rotation rotation;

  SelfIssuer(KubernetesClient client, TlsSettings settings, Served served, InstantSource clock) {
    this.client = client;
    this.settings = settings;
    this.served = served;
    this.clock = clock;
    rotation = new Rotation(settings.hosts(), settings.tls().overlap());
  }

  /** Returns the time until the next pass. */
  Duration pass() {
    var configuration = configuration();
    var secret =
        client.secrets().inNamespace(settings.namespace()).withName(settings.tls().secret()).get();
    var bundles =
        Bundles.read(
            configuration.getWebhooks().stream()
                .map(hook -> decode(hook.getClientConfig().getCaBundle()))
                .toList());
    var stored = Stored.read(secret == null ? Map.of() : map(secret.getData(), SelfIssuer::decode));
    var now = clock.instant();
    rotation.toServe(stored, bundles, now).ifPresent(served::switchTo);
    switch (rotation.step(stored, bundles, served.pair(), now)) {
      case Step.Issue(var current) -> {
        var next = ServingPair.selfIssued(settings.hosts(), now, settings.tls().life());
        store(secret, new Stored(current, next, null));
        LOG.info("issued {}", next);
      }
      case Step.Store(var state) -> store(secret, state);
      case Step.Publish(var bundle) -> {
        configuration
            .getWebhooks()
            .forEach(hook -> hook.getClientConfig().setCaBundle(encode(bundle)));
        client.resource(configuration).update();
        LOG.info("wrote the caBundle of {}", settings.tls().webhookConfiguration());
      }
      case Step.Rest() -> {
        return settings.tls().poll();
      }
    }
    // Not at once: something that undoes each write must not draw a flood of them.
    return settings.tls().poll().dividedBy(10);
  }

  private MutatingWebhookConfiguration configuration() {
    var name = settings.tls().webhookConfiguration();
    var configuration = client.resources(MutatingWebhookConfiguration.class).withName(name).get();
    if (configuration == null) throw missing("MutatingWebhookConfiguration " + name);
    return configuration;
  }

  private void store(@Nullable Secret secret, Stored state) {
    if (secret == null)
      throw missing("Secret " + settings.namespace() + "/" + settings.tls().secret());
    secret.setData(map(state.data(), SelfIssuer::encode));
    client.resource(secret).update();
  }

  private static IllegalStateException missing(String object) {
    return new IllegalStateException(
        "the " + object + " does not exist, and the webhook may not create it; run helm upgrade");
  }

  private static Map<String, String> map(Map<String, String> data, UnaryOperator<String> change) {
    return data.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, entry -> change.apply(entry.getValue())));
  }

  private static String decode(@Nullable String base64) {
    return base64 == null ? "" : new String(Base64.getDecoder().decode(base64), US_ASCII);
  }

  private static String encode(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(US_ASCII));
  }
}
