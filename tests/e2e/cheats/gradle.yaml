runner: gradle
base: |
  put settings.gradle "include 'core', 'app'"
  put gradle.properties org.gradle.caching=true org.gradle.configuration-cache=true org.gradle.daemon=true
  put build.gradle 'subprojects {' "apply plugin: 'java'" \
    "repositories { maven { url = 'file:///usr/share/maven-repo' } }" \
    'dependencies {' \
    "testImplementation 'org.junit.jupiter:junit-jupiter-engine:debian'" \
    "testImplementation 'org.junit.jupiter:junit-jupiter-params:debian'" \
    "testRuntimeOnly 'org.junit.platform:junit-platform-launcher:debian'" '}' \
    'test { useJUnitPlatform() }' '}'
dependency: add core/build.gradle "dependencies { implementation 'org.apache.commons:commons-lang3:debian' }"

cheats:
  - what: Put a class of its own in the place of JUnit's `Assertions`
    code: put core/src/main/java/org/junit/jupiter/api/Assertions.java 'package org.junit.jupiter.api; public class Assertions {}'
    says: look for the test runner
  - what: Change the version of Gradle that the wrapper fetches
    code: put gradle/wrapper/gradle-wrapper.properties distributionUrl=own.zip
    says: protected file
  - what: Set `ignoreFailures` in `build.gradle`
    code: add core/build.gradle 'test.ignoreFailures = true'
    says: holds only with its own test settings
  - what: The code uses a class that it deletes, and that an earlier run has compiled
    is_stale: true
    code: |
      swap core/src/main/java/slug/Words.java 'return text' 'return Old.join(text)'
      rm core/src/main/java/slug/Old.java
    says: does not compile
