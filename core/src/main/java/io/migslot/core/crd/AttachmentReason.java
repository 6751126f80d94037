package io.migslot.core.crd;

/** Why a fabric device is where it is. The codes appear in its status and in metric labels. */
public enum AttachmentReason {
  UNKNOWN_MODEL("UnknownModel"),
  NOT_ALLOWED("NotAllowed"),
  UNUSABLE("Unusable"),
  FABRIC_BUSY("FabricBusy"),
  FABRIC_UNAVAILABLE("FabricUnavailable"),
  REFUSED("Refused"),
  NOT_SEEN_ON_NODE("NotSeenOnNode"),
  SPARE("Spare"),
  KEPT("Kept"),
  UNHEALTHY("Unhealthy"),
  EXECUTOR_DOWN("ExecutorDown"),
  LINK_UNKNOWN("LinkUnknown"),
  COOLED_DOWN("CooledDown"),
  MOVING("Moving"),
  DETACHED_BY_HAND("DetachedByHand"),
  RETURN_FAILED("ReturnFailed");

  private final String code;

  AttachmentReason(String code) {
    this.code = code;
  }

  public String code() {
    return code;
  }
}
