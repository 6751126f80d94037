package io.migslot.e2e.scenario;

import static io.migslot.e2e.cluster.Component.NODE_EXECUTOR;
import static io.migslot.e2e.cluster.Component.PLACEMENT;
import static io.migslot.e2e.cluster.Component.WEBHOOK;
import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Workload.Life.BUSY;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.named;
import static io.migslot.e2e.workload.Workload.nameless;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.migslot.core.Names;
import io.migslot.core.control.Pods;
import io.migslot.core.request.RequestParser;
import io.migslot.e2e.cluster.Component;
import java.io.ByteArrayInputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The services as the API server and the scheduler meet them. */
class ServicesIT extends Scenario {
  private static final List<String> NOT_REQUESTS =
      List.of(
          "",
          "{",
          "[]",
          "null",
          "{}",
          "\u0000",
          "[".repeat(5000),
          "{\"request\":7,\"Pod\":7,\"PodName\":7}");

  @BeforeEach
  void onOneA100() {
    given(ONE_A100);
  }

  @Test
  void withTheWebhookDownOnlyGpuPodsAreRefused() {
    var stored =
        run(
            named("stored")
                .selecting("1g.5gb", IDLE)
                .edit(pod -> pod.editMetadata().addToFinalizers("example.com/keep").endMetadata()));
    cluster.kill(WEBHOOK, null);

    create(named("cpu").container("main", "cpu", 0, IDLE)).awaitRunning();
    assertThat(create(named("zero").container("main", GPU, 0, IDLE)).uid()).isNotEmpty();
    var ours =
        create(
            named("ours")
                .container("main", GPU, 1, IDLE)
                .edit(
                    pod ->
                        pod.editMetadata()
                            .withNamespace("migslot-system")
                            .endMetadata()
                            .editSpec()
                            .addNewSchedulingGate("example.com/hold")
                            .endSpec()));
    assertThat(ours.get().getSpec().getSchedulerName()).isEqualTo("default-scheduler");
    cluster
        .kubectl(
            "patch",
            "pod",
            stored.name(),
            "--type=merge",
            "--patch={\"metadata\":{\"finalizers\":null}}")
        .orThrow();
    assertThatThrownBy(() -> create(named("gpu").selecting("1g.5gb", IDLE)))
        .hasMessageContaining("pods.migslot.io");
  }

  @Test
  void applyingAPodTwiceChangesNothingAndChangingItsRequestIsRefused() {
    var manifest =
        client
            .getKubernetesSerialization()
            .asYaml(named("twice").selecting("1g.5gb", IDLE).build());
    cluster.kubectlWithInput(manifest, "apply", "--filename=-").orThrow();
    var pod = client.pods().inNamespace("default").withName("twice");
    eventually("it to run").until(() -> pod.require().getStatus().getPhase().equals("Running"));
    var spec = pod.require().getSpec();

    cluster.kubectlWithInput(manifest, "apply", "--filename=-").orThrow();

    assertThat(pod.require().getSpec()).isEqualTo(spec);
    assertThatThrownBy(
            () ->
                cluster
                    .kubectlWithInput(
                        manifest.replace("1g.5gb", "2g.10gb"), "apply", "--filename=-")
                    .orThrow())
        .hasMessageContaining("GPU request cannot change");
  }

  @Test
  void anIgnoredNamespacesPodsAreKeptOffManagedNodes() {
    cluster.kubectl("label", "namespace", "default", "migslot.io/ignore=true").orThrow();
    try {
      eventually("the API server to see the label")
          .untilAsserted(
              () -> {
                var pod =
                    client.resource(nameless().selecting("1g.5gb", IDLE).build()).dryRun().create();
                assertThat(pod.getSpec().getSchedulerName()).isEqualTo("default-scheduler");
                assertThat(Pods.tree(pod).at(RequestParser.REQUIRED_TERMS).toString())
                    .contains(Names.MANAGED, "NotIn");
              });
    } finally {
      cluster.kubectl("label", "namespace", "default", "migslot.io/ignore-").orThrow();
    }
  }

  @Test
  void malformedJsonGetsAClearErrorAndTheServicesKeepServing() throws Exception {
    for (var body : NOT_REQUESTS) {
      assertThat(post(cluster.url(WEBHOOK, null).resolve("/pods"), body))
          .startsWith("400 ")
          .contains("AdmissionReview");
      for (var verb : List.of("/filter", "/preempt", "/bind")) {
        assertThat(post(cluster.url(PLACEMENT, null).resolve(verb), body))
            .startsWith("400 ")
            .contains("extender request");
      }
    }
    var path =
        "{\"PodName\":\"../x\",\"PodNamespace\":\"default\",\"PodUID\":\"u\",\"Node\":\"gpu-a\"}";
    assertThat(post(cluster.url(PLACEMENT, null).resolve("/bind"), path))
        .contains("/PodName must be a Kubernetes name");

    run(named("after").selecting("1g.5gb", BUSY));
  }

  @ParameterizedTest(name = "{0} may {1} {2}: {3}")
  @CsvSource({
    "PLACEMENT, update, gpus, yes",
    "PLACEMENT, update, gpus --subresource=status, no",
    "PLACEMENT, delete, pods, no",
    "PLACEMENT, get, secrets, no",
    "NODE_EXECUTOR, update, gpus --subresource=status, yes",
    "NODE_EXECUTOR, update, gpus, no",
    "NODE_EXECUTOR, patch, pods, no"
  })
  void eachServiceHasOnlyTheRightsItNeeds(
      Component service, String verb, String resource, String answer) {
    var line = new ArrayList<>(List.of("auth", "can-i", verb));
    line.addAll(List.of(resource.split(" ")));
    line.add("--kubeconfig=" + cluster.kubeconfig(service, service == NODE_EXECUTOR ? A : null));

    assertThat(cluster.kubectl(line.toArray(String[]::new)).out().strip()).isEqualTo(answer);
  }

  /** Returns the status and the body. */
  private String post(URI url, String body) throws Exception {
    var connection = (HttpURLConnection) url.toURL().openConnection();
    if (connection instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(trustingOnlyTheWebhooksAuthority().getSocketFactory());
      // The certificate names the Service, which has no address here.
      secure.setHostnameVerifier((host, _) -> host.equals(url.getHost()));
    }
    connection.setDoOutput(true);
    connection.setRequestProperty("Content-Type", "application/json");
    connection.getOutputStream().write(body.getBytes(StandardCharsets.UTF_8));
    int status = connection.getResponseCode();
    try (var reply = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
      return status + " " + new String(reply.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private SSLContext trustingOnlyTheWebhooksAuthority() throws Exception {
    var pem = new ByteArrayInputStream(cluster.webhookCa().getBytes(StandardCharsets.US_ASCII));
    var store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setCertificateEntry(
        "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    var context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }
}
