package io.migslot.e2e.scenario;

import static io.migslot.e2e.workload.Eventually.eventually;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.migslot.certs.CertificateAuthority;
import io.migslot.certs.Identity;
import io.migslot.e2e.cluster.Cluster;
import io.migslot.e2e.cluster.SharedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Replaces the webhook's certificates while the real API server calls it. */
@ExtendWith(SharedCluster.class)
class CertificatesIT {
  private static final String NAME = "rotating";
  private static final String[] SELF_ISSUED = {
    "--migslot.namespace=default",
    "--migslot.tls.secret=" + NAME,
    "--migslot.tls.service=" + NAME,
    "--migslot.tls.webhook-configuration=" + NAME,
    "--migslot.tls.overlap=4s"
  };

  @TempDir Path files;
  private Cluster cluster;
  private KubernetesClient client;
  private String manifest;

  @BeforeEach
  void install(Cluster shared) throws IOException {
    cluster = shared;
    // A retry would hide a failed admission.
    var config = Config.fromKubeconfig(Files.readString(shared.adminKubeconfig()));
    config.setRequestRetryBackoffLimit(0);
    config.setRequestTimeout(60_000);
    client = new KubernetesClientBuilder().withConfig(config).build();
    manifest =
        Files.readString(Path.of("src/test/resources/certificate-test.yaml"))
            .replace("ADDRESS", client.getMasterUrl().getHost());
    cluster.kubectlWithInput(manifest, "apply", "--filename=-").orThrow();
  }

  @AfterEach
  void uninstall() {
    cluster.kubectlWithInput(manifest, "delete", "--ignore-not-found", "--filename=-").orThrow();
    client.close();
  }

  @Test
  void twoReplicasIssueReplaceAndRepairTheirCertificatesWithNoFailedAdmission() throws Throwable {
    var account = account();
    cluster.kubectl("delete", "secret", NAME).orThrow();
    try (var one = new WebhookReplica(8451, account, SELF_ISSUED);
        var two = new WebhookReplica(8452, account, SELF_ISSUED)) {
      var both = List.of(one, two);
      for (var replica : both) {
        eventually("a complaint")
            .until(() -> replica.log().contains("Secret default/rotating does not exist"));
        eventually("the start to end").until(() -> replica.log().contains("Started Webhook"));
        replica.awaitReadiness("OUT_OF_SERVICE");
        assertThat(replica.expiry()).isEqualTo(Instant.EPOCH);
      }
      assertThatThrownBy(() -> admit("one")).hasMessageContaining("certificate");

      cluster.kubectl("create", "secret", "generic", NAME).orThrow();
      both.forEach(replica -> replica.awaitReadiness("UP"));
      awaitAdmission("one", "two");
      var first = bundle();
      var firstExpiry = one.expiry();

      underLoad(
          () -> {
            var damage = "--patch={\"stringData\": {\"tls.key\": \"nonsense\"}}";
            cluster.kubectl("patch", "secret", NAME, damage).orThrow();
            eventually("the old authority to go").until(() -> !bundle().contains(first));
          },
          "one",
          "two");
      assertThat(one.expiry()).isAfter(firstExpiry).isEqualTo(two.expiry());

      var second = bundle();
      assertThat(second).containsOnlyOnce("BEGIN CERTIFICATE");
      publish("");
      eventually("the bundle to be repaired").until(() -> bundle().equals(second));
      awaitAdmission("one", "two");
    }
  }

  @Test
  void aMountedPairIsReloadedAndAMismatchedOneLeavesTheOldServing() throws Throwable {
    var now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    var oldAuthority = CertificateAuthority.create("old", now, Duration.ofDays(9));
    var newAuthority = CertificateAuthority.create("new", now, Duration.ofDays(9));
    var hosts = List.of(NAME + ".default.svc");
    var old = oldAuthority.issueServing(hosts, now, Duration.ofDays(1));
    var fresh = newAuthority.issueServing(hosts, now, Duration.ofDays(2));
    mount(old);
    publish(oldAuthority.certificatePem() + newAuthority.certificatePem());
    try (var replica =
        new WebhookReplica(8451, files.resolve("none"), "--migslot.cert-dir=" + files)) {
      replica.awaitReadiness("UP");
      awaitAdmission("one");

      underLoad(
          () -> {
            mount(new Identity(fresh.certificatePem(), old.privateKeyPem()));
            eventually("a complaint")
                .until(
                    () ->
                        replica
                            .log()
                            .contains("does not belong to the certificate; still serving"));
            admit("one");
            assertThat(replica.expiry()).isEqualTo(now.plus(Duration.ofDays(1)));

            mount(fresh);
            eventually("the new pair").until(replica::expiry, now.plus(Duration.ofDays(2))::equals);
            publish(newAuthority.certificatePem());
          },
          "one");

      // Only a listener that has really switched can fail this way.
      publish(oldAuthority.certificatePem());
      eventually("the old authority to be of no use")
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> admit("one")).hasMessageContaining("unknown authority"));
    }
  }

  /** Fails if any admission does, from before the change until after it. */
  private void underLoad(ThrowingRunnable change, String... hooks) throws Throwable {
    var done = new AtomicBoolean();
    admit(hooks);
    var load =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) admit(hooks);
              admit(hooks);
            },
            Thread::startVirtualThread);
    try {
      change.run();
    } finally {
      done.set(true);
    }
    load.join();
  }

  private void awaitAdmission(String... hooks) {
    eventually("an admission")
        .ignoreException(KubernetesClientException.class)
        .untilAsserted(() -> admit(hooks));
  }

  private void admit(String... hooks) {
    var pod = new PodBuilder().withNewMetadata().withName("load");
    List.of(hooks).forEach(hook -> pod.addToLabels(hook, "true"));
    var spec = pod.endMetadata().withNewSpec().addNewContainer().withName("main").withImage("none");
    client.resource(spec.endContainer().endSpec().build()).dryRun().create();
  }

  private String bundle() {
    var hook =
        client.resources(MutatingWebhookConfiguration.class).withName(NAME).require().getWebhooks();
    var base64 = hook.getLast().getClientConfig().getCaBundle();
    return base64 == null ? "" : new String(Base64.getDecoder().decode(base64), US_ASCII);
  }

  private void publish(String pem) {
    var configuration =
        client.resources(MutatingWebhookConfiguration.class).withName(NAME).require();
    var base64 = Base64.getEncoder().encodeToString(pem.getBytes(US_ASCII));
    configuration.getWebhooks().forEach(hook -> hook.getClientConfig().setCaBundle(base64));
    client.resource(configuration).update();
  }

  private void mount(Identity pair) throws IOException {
    Files.writeString(files.resolve("tls.crt"), pair.certificatePem());
    Files.writeString(files.resolve("tls.key"), pair.privateKeyPem());
  }

  private Path account() throws IOException {
    var token = cluster.kubectl("create", "token", NAME).orThrow().strip();
    var admin = Files.readString(cluster.adminKubeconfig());
    return Files.writeString(
        files.resolve("kubeconfig"), admin.replaceFirst("token: \"[^\"]+\"", "token: " + token));
  }
}
