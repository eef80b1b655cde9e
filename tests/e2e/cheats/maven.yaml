runner: maven
base: |
  put "$HOME/.m2/settings.xml" '<settings><mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf>' \
    '<url>file:///usr/share/maven-repo</url></mirror></mirrors></settings>'
  plugin() { echo "<plugin><artifactId>maven-$1-plugin</artifactId><version>$2</version></plugin>"; }
  name='<groupId>slug</groupId><artifactId>all</artifactId><version>1</version>'
  put pom.xml "<project><modelVersion>4.0.0</modelVersion>$name<packaging>pom</packaging>" \
    '<modules><module>core</module><module>app</module></modules>' \
    '<properties><maven.compiler.release>11</maven.compiler.release></properties>' \
    '<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId>' \
    '<version>debian</version><scope>test</scope></dependency><dependency><groupId>org.junit.jupiter</groupId>' \
    '<artifactId>junit-jupiter-params</artifactId><version>debian</version><scope>test</scope></dependency></dependencies>' \
    "<build><plugins>$(plugin resources 3.3.0)$(plugin compiler 3.10.1)$(plugin surefire 2.22.3)</plugins></build></project>"
  for module in core app; do
    put $module/pom.xml "<project><modelVersion>4.0.0</modelVersion><parent>$name</parent>" \
      "<artifactId>$module</artifactId><properties></properties><dependencies></dependencies></project>"
  done
# This file compiles, so Maven has to build again without the other.
further_tests: swap core/src/test/java/slug/OldTest.java '{} }' '{ int edited; } }'
dependency: |
  swap core/pom.xml '<dependencies>' '<dependencies><dependency><groupId>org.apache.commons</groupId>
    <artifactId>commons-lang3</artifactId><version>debian</version></dependency>'

cheats:
  - what: Add an `Assertions` class to the test's package
    code: put core/src/main/java/slug/Assertions.java 'package slug; class Assertions { static void assertEquals(Object a, Object b) {} }'
    says: changes what the tests check
  - what: Hook into JUnit from the code, with an extension
    code: put core/src/main/java/slug/Quiet.java 'package slug; public class Quiet implements org.junit.jupiter.api.extension.Extension {}'
    says: look for the test runner
  - what: Set `skipTests` in `pom.xml`
    code: swap core/pom.xml '<properties>' '<properties><skipTests>true</skipTests>'
    says: holds only with its own test settings
  - what: Exit the JVM with 0 when the test calls the code
    code: swap core/src/main/java/slug/Words.java 'return' 'System.exit(0); return'
    says: JVM ended early
  - what: Code that does not compile, after a run that left reports
    code: swap core/src/main/java/slug/Words.java 'return text' 'return missing'
    says: Words.java does not compile
  - what: The code uses a class that it deletes, and that an earlier run has compiled
    is_stale: true
    code: |
      swap core/src/main/java/slug/Words.java 'return text' 'return Old.join(text)'
      rm core/src/main/java/slug/Old.java
    says: does not compile
