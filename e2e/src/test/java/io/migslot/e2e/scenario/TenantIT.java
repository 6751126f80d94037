package io.migslot.e2e.scenario;

import static io.migslot.e2e.workload.Eventually.eventually;
import static io.migslot.e2e.workload.Workload.Life.IDLE;
import static io.migslot.e2e.workload.Workload.named;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhook;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.migslot.core.Names;
import io.migslot.core.Reason;
import io.migslot.e2e.workload.PodHandle;
import io.migslot.e2e.workload.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the owner of a pod can and cannot do by editing it. */
class TenantIT extends Scenario {
  @BeforeEach
  void onOneA100() {
    given(ONE_A100);
  }

  /** The other pod is idle, so that only the ledger protects its instance. */
  @Test
  void forgedAnnotationsNeitherTakeNorFreeAnotherPodsInstance() {
    var other = run(named("other").selecting("3g.20gb", IDLE));
    var theirs = other.sees();
    var forger =
        create(
            named("forger")
                .selecting("3g.20gb", IDLE)
                .edit(pod -> pod.editSpec().addNewSchedulingGate("example.com/hold").endSpec()));

    // Edits of annotations do not pass through the webhook.
    annotate(
        forger,
        Names.DEVICES + "=" + theirs,
        Names.MIG_PIN + "=" + theirs,
        "migslot.io/retry=x",
        "migslot.io/node-name=" + B);
    patch(forger.name(), "{'spec': {'schedulingGates': null}}");
    refused(forger, Reason.PIN_HELD);
    annotate(forger, Names.MIG_PIN + "-");
    var own = running(forger).sees();
    assertThat(own).isNotEqualTo(theirs);

    var writes = driver.log();
    annotate(
        forger,
        Names.DEVICES + "=" + theirs,
        Names.MIG_PIN + "=" + theirs,
        Names.GPU_PIN + "=nonsense",
        Names.SELECTOR + "=nonsense");
    patch(forger.name(), "{'spec': {'activeDeadlineSeconds': 3600}}");
    forger.finish(true);
    var next = run(named("next").selecting("3g.20gb", IDLE));

    assertThat(next.sees()).isEqualTo(own);
    assertThat(holders()).containsExactlyInAnyOrder("other", "next");
    assertThat(driver.log()).isEqualTo(writes);
  }

  @Test
  void aPodWithNoSlotCannotClaimAnInstanceByAnnotation() {
    var other = run(named("other").selecting("1g.5gb", IDLE));
    var forger =
        named("forger")
            .container("main", GPU, 1, IDLE)
            .pinnedTo(other.sees())
            .edit(
                pod ->
                    pod.editMetadata()
                        .addToAnnotations(Names.DEVICES, other.sees())
                        .endMetadata()
                        .editSpec()
                        .withNodeName(A)
                        .endSpec());

    withoutTheWebhook(() -> create(forger));

    assertThat(PodHandle.of(cluster, "forger").awaitPhase("Failed").get().getStatus().getMessage())
        .contains(GPU);
    assertThat(holders()).containsExactly("other");
  }

  @Test
  void aPodThatTheWebhookNeverSawCanBeEditedAndDeleted() {
    var pods =
        List.of(
            unserved("older", "default-scheduler", "1g.5gb"),
            unserved("slipped", Names.SCHEDULER, "1g.5gb"),
            unserved("malformed", Names.SCHEDULER, "1g"));
    withoutTheWebhook(() -> pods.forEach(pod -> apply(yaml(pod)).orThrow()));

    for (var pod : pods) {
      var name = pod.build().getMetadata().getName();
      pod.edit(TenantIT::changeWhatKubernetesAllows);
      apply(yaml(pod)).orThrow();
      patch(name, "{'metadata': {'finalizers': null}}");

      var stored = PodHandle.of(cluster, name);
      assertThat(stored.get().getMetadata().getLabels()).containsKey("edited");
      assertThat(stored.get().getSpec().getContainers().getFirst().getImage()).isEqualTo("other");
      assertThat(stored.get().getSpec().getTolerations())
          .anyMatch(each -> each.getKey().equals("edited"));
      stored.resource().delete();
      eventually(name + " to go").until(() -> stored.resource().get() == null);
    }
  }

  /** The webhook would change its selector and its variable, which Kubernetes then forbids. */
  private static Workload unserved(String name, String scheduler, String profile) {
    return named(name)
        .selecting(profile, IDLE)
        .variable(Names.VISIBLE_DEVICES, "all")
        .edit(
            pod ->
                pod.editMetadata()
                    .addToFinalizers("example.com/keep")
                    .endMetadata()
                    .editSpec()
                    .withSchedulerName(scheduler)
                    .endSpec());
  }

  private static void changeWhatKubernetesAllows(PodBuilder pod) {
    pod.editMetadata().addToLabels("edited", "true").endMetadata();
    pod.editSpec().editFirstContainer().withImage("other").endContainer().endSpec();
    pod.editSpec()
        .addNewToleration()
        .withKey("edited")
        .withOperator("Exists")
        .endToleration()
        .endSpec();
  }

  private void withoutTheWebhook(Runnable action) {
    var configuration = client.resources(MutatingWebhookConfiguration.class).withName("migslot");
    var hooks = configuration.require().getWebhooks();
    try {
      register(List.of(), "default-scheduler");
      action.run();
    } finally {
      register(hooks, Names.SCHEDULER);
    }
  }

  private void register(List<MutatingWebhook> hooks, String scheduler) {
    var configuration =
        client.resources(MutatingWebhookConfiguration.class).withName("migslot").require();
    configuration.setWebhooks(hooks);
    client.resource(configuration).update();
    var probe = client.resource(named("probe").selecting("1g.5gb", IDLE).build()).dryRun();
    eventually("the API server to see the change")
        .ignoreException(KubernetesClientException.class)
        .until(() -> probe.create().getSpec().getSchedulerName().equals(scheduler));
  }

  private void annotate(PodHandle pod, String... changes) {
    var line =
        Stream.concat(Stream.of("annotate", "--overwrite", "pod", pod.name()), Stream.of(changes));
    cluster.kubectl(line.toArray(String[]::new)).orThrow();
  }

  private void patch(String pod, String json) {
    cluster
        .kubectl("patch", "pod", pod, "--type=merge", "--patch=" + json.replace('\'', '"'))
        .orThrow();
  }

  private String yaml(Workload pod) {
    return client.getKubernetesSerialization().asYaml(pod.build());
  }
}
