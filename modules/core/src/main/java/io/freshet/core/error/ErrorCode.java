package io.freshet.core.error;

/** The stable code of an error. Scripts match on these names, so none is ever renamed. */
public enum ErrorCode {
  BAD_USAGE(2),
  BAD_SETTING(2),
  BAD_VIEWS_FILE(2),
  BAD_QUERY(2),
  NOT_FAST(2),
  UNKNOWN_VIEW(2),
  UNKNOWN_READER(2),
  VIEW_IN_USE(2),
  PREBUILT_MISFIT(2),
  LIMIT_EXCEEDED(2),
  DATABASE_UNREACHABLE(1),
  LOGIN_REFUSED(1),
  PRIVILEGE_MISSING(1),
  SOURCE_MISCONFIGURED(1),
  REPLICA_IDENTITY_NEEDED(1),
  SLOT_IN_USE(1),
  SOURCE_FAILED(1),
  GAP(1),
  TABLE_NOT_OURS(1),
  TABLE_IN_USE(1),
  TARGET_FAILED(1),
  KAFKA_UNREACHABLE(1),
  KAFKA_FAILED(1),
  PORT_IN_USE(1),
  DATA_DIRECTORY_IN_USE(1),
  DATA_DIRECTORY_UNUSABLE(1),
  FORMAT_UNKNOWN(1),
  FENCED(1),
  PIPELINE_UNREACHABLE(1),
  VIEW_FAILED(1),
  VIEW_DIFFERS(1),
  CHECK_FAILED(1),
  TIMED_OUT(1),
  STOPPED(1),
  INTERNAL(1);

  private final int exitStatus;

  ErrorCode(int exitStatus) {
    this.exitStatus = exitStatus;
  }

  /** 2 for a wrong call, file or query; 1 for a failed check or pipeline. */
  public int exitStatus() {
    return exitStatus;
  }
}
