package io.migslot.placement.planner;

import io.migslot.core.geometry.Span;

/** One device of a pod: where it goes, and under which resource name the pod asked for it. */
public record Assignment(String board, String profile, Span span, String resource) {}
