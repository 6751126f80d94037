package io.migslot.core;

/**
 * Why a pod waits. The codes appear in Events, in metric labels and in the troubleshooting page.
 * When nodes differ, the reason declared first is the one reported for the pod.
 */
public enum Reason {
  INVALID_REQUEST("InvalidRequest", "Correct the pod and create it again."),
  RELEASING("Releasing", "No action is needed."),
  ATTACHING("Attaching", "No action is needed."),
  PIN_HELD("PinHeld", "Wait for its holder to end, or pin another instance."),
  PIN_MISMATCH("PinMismatch", "Make the pin and the request agree."),
  FABRIC_BUSY("FabricBusy", "Ask an administrator to finish the open edit on the fabric."),
  FABRIC_UNAVAILABLE("FabricUnavailable", "Ask an administrator to check the fabric."),
  MODE_PENDING("ModePending", "Ask an administrator to check `kubectl get gpus -o wide`."),
  UNHEALTHY("Unhealthy", "Ask an administrator to check `kubectl get gpus -o wide`."),
  EXECUTOR_DOWN("ExecutorDown", "Ask an administrator to check the node's migslot executor."),
  FRAGMENTED("Fragmented", "Wait for other pods to end, or ask for a smaller profile."),
  FULL("Full", "Wait for other pods to end, or ask for a smaller profile."),
  NODE_CHANGED("NodeChanged", "The scheduler will try again."),
  CORDONED("Cordoned", "Ask an administrator to uncordon the GPU."),
  PIN_UNKNOWN("PinUnknown", "Take a UUID from `kubectl get gpus -o wide`."),
  NO_MATCH("NoMatch", "Check the product and profile against `kubectl get gpus`.");

  private final String code;
  private final String nextStep;

  Reason(String code, String nextStep) {
    this.code = code;
    this.nextStep = nextStep;
  }

  public String code() {
    return code;
  }

  public String nextStep() {
    return nextStep;
  }
}
