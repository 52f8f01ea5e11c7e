"""The classes that a recipe may name. Each can be fitted, saved, and loaded without running any code."""

_CLASSIFIERS = {
    "anxdb.learning.classifiers": "RadialSVC",
    "sklearn.calibration": "CalibratedClassifierCV",
    "sklearn.discriminant_analysis": "LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis",
    "sklearn.dummy": "DummyClassifier",
    "sklearn.ensemble": """AdaBoostClassifier BaggingClassifier ExtraTreesClassifier
        GradientBoostingClassifier HistGradientBoostingClassifier RandomForestClassifier StackingClassifier
        VotingClassifier""",
    "sklearn.gaussian_process": "GaussianProcessClassifier",
    "sklearn.linear_model": """LogisticRegression LogisticRegressionCV PassiveAggressiveClassifier Perceptron
        RidgeClassifier RidgeClassifierCV SGDClassifier""",
    "sklearn.model_selection": "FixedThresholdClassifier",
    "sklearn.multiclass": "OneVsOneClassifier OneVsRestClassifier",
    "sklearn.naive_bayes": "BernoulliNB CategoricalNB ComplementNB GaussianNB MultinomialNB",
    "sklearn.neighbors": "KNeighborsClassifier NearestCentroid RadiusNeighborsClassifier",
    "sklearn.neural_network": "MLPClassifier",
    "sklearn.svm": "LinearSVC NuSVC SVC",
    "sklearn.tree": "DecisionTreeClassifier ExtraTreeClassifier",
    "xgboost": "XGBClassifier XGBRFClassifier",
}
_TRANSFORMERS = {
    "sklearn.cluster": "KMeans MiniBatchKMeans",
    "sklearn.compose": "ColumnTransformer",
    "sklearn.decomposition": """DictionaryLearning FactorAnalysis FastICA IncrementalPCA KernelPCA
        LatentDirichletAllocation MiniBatchDictionaryLearning MiniBatchNMF MiniBatchSparsePCA NMF PCA
        SparsePCA TruncatedSVD""",
    "sklearn.ensemble": "RandomTreesEmbedding",
    "sklearn.feature_selection": """GenericUnivariateSelect RFE RFECV SelectFdr SelectFpr SelectFromModel
        SelectFwe SelectKBest SelectPercentile SequentialFeatureSelector VarianceThreshold""",
    "sklearn.impute": "KNNImputer MissingIndicator SimpleImputer",
    "sklearn.kernel_approximation": """AdditiveChi2Sampler Nystroem PolynomialCountSketch RBFSampler
        SkewedChi2Sampler""",
    "sklearn.neighbors": "NeighborhoodComponentsAnalysis",
    "sklearn.neural_network": "BernoulliRBM",
    "sklearn.pipeline": "FeatureUnion Pipeline",
    "sklearn.preprocessing": """Binarizer KBinsDiscretizer MaxAbsScaler MinMaxScaler Normalizer OneHotEncoder
        OrdinalEncoder PolynomialFeatures PowerTransformer QuantileTransformer RobustScaler StandardScaler
        TargetEncoder""",
    "sklearn.random_projection": "GaussianRandomProjection",
}

RECIPE_CLASSES = frozenset(
    f"{module}.{name}"
    for kind in (_CLASSIFIERS, _TRANSFORMERS)
    for module, names in kind.items()
    for name in names.split()
)
