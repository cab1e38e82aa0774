"""The tests of Maven's and Gradle's builds."""
