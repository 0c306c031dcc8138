package io.freshet.mysql.target;

import io.freshet.testing.MysqlServer;

class MysqlTargetTest extends TargetCases {
  MysqlTargetTest() {
    super(MysqlServer.Flavor.MYSQL);
  }
}
